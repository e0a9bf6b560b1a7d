package io.fleetpoint.benchmarks.stop;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Sizes;
import io.fleetpoint.benchmarks.measure.Stopwatch;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Processes;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.io.BufferedReader;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What {@code pause --dry-run} foresees at three open-loop loads, beside what real pauses then meet. */
public final class ForecastBenchmark {
    private static final Map<String, ?> PAUSE =
            Map.of("selector", "app=bench", "gates", List.of("work"), "lease", "100s");
    private static final int DRAINS = 20;

    private ForecastBenchmark() {}

    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading(
                "Arrivals a second",
                "Work, ms",
                "Drain foreseen, ms",
                "Mean drain, ms",
                "Safe hold foreseen, s",
                "First refusal, s",
                "Refused in a hold of the foreseen length");
        for (int rate : Sizes.of(arguments, 50, 250, 1000)) {
            measure(rate, Math.max(5, 10_000 / rate));
        }
    }

    private static void measure(int rate, int workMillis) throws Exception {
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace);
            FleetOperations fleet = FleetOperations.on(coordinator);
            Process worker = Processes.start(new ProcessBuilder(Jdk.CURRENT.runOnOwnClassPath(
                            Service.class.getName(),
                            List.of("-Xmx256m"),
                            coordinator.url(),
                            "" + rate,
                            "" + workMillis))
                    .redirectError(ProcessBuilder.Redirect.INHERIT));
            try (BufferedReader refusals = worker.inputReader(StandardCharsets.UTF_8)) {
                fleet.awaitAgents(1);
                Thread.sleep(3000);
                JsonNode forecast = fleet.post("/v1/pauses/dry-run", PAUSE);
                double drains = 0;
                for (int i = 0; i < DRAINS; i++) {
                    drains += hold(fleet, () -> {})
                            .path("timings")
                            .path("reachingMillis")
                            .asDouble();
                    Thread.sleep(500);
                }
                long safeMillis = forecast.required("safeForMillis").asLong();
                long refused = hold(fleet, () -> Thread.sleep(safeMillis))
                        .path("refused")
                        .asLong();
                Thread.sleep(5000);
                while (refusals.ready()) {
                    // Refusals of the earlier holds must not end the next one.
                    var unused = refusals.readLine();
                }
                double untilRefusal = Stopwatch.millis(() -> hold(fleet, refusals::readLine));
                ResultTable.row(
                        rate,
                        workMillis,
                        forecast.path("drainMillis").asDouble(),
                        drains / DRAINS,
                        (double) safeMillis / 1000,
                        untilRefusal / 1000,
                        refused);
            } finally {
                worker.destroyForcibly();
            }
        }
    }

    private static JsonNode hold(FleetOperations fleet, Stopwatch.Work meanwhile) throws Exception {
        String id = fleet.post("/v1/pauses", PAUSE).path("id").asText();
        meanwhile.run();
        return fleet.post("/v1/pauses/" + id + "/release", Map.of());
    }

    /** Work arrives at random, takes a thread and 100 KB each, and prints a line when it is refused. */
    public static final class Service {
        private Service() {}

        public static void main(String[] args) {
            Gate gate = Fleetpoint.builder()
                    .coordinator(args[0])
                    .label("app", "bench")
                    .start()
                    .gate("work");
            ExecutorService threads = Executors.newCachedThreadPool();
            double gapNanos = 1e9 / Integer.parseInt(args[1]);
            long workNanos = Long.parseLong(args[2]) * 1_000_000;
            for (long due = System.nanoTime();
                    ;
                    due += (long) (gapNanos * ThreadLocalRandom.current().nextExponential())) {
                LockSupport.parkNanos(due - System.nanoTime());
                threads.execute(() -> serve(gate, workNanos));
            }
        }

        private static void serve(Gate gate, long workNanos) {
            byte[] buffers = new byte[100_000];
            try (Pass unused = gate.enter()) {
                TimeUnit.NANOSECONDS.sleep(ThreadLocalRandom.current().nextLong(workNanos / 2, workNanos * 3 / 2));

            } catch (GateClosedException | InterruptedException refused) {
                System.out.println("refused");
            } finally {
                Reference.reachabilityFence(buffers);
            }
        }
    }
}
