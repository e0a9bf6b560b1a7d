package io.fleetpoint.benchmarks.cluster;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.benchmarks.measure.ProcessStats;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Sizes;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Pauses, dumps and agents that come and go, with a look at both sides' live heap, threads and open files. The agents live in this JVM. */
public final class SoakBenchmark {
    private static final int RESIDENTS = 10;
    private static final int LOOKS = 10;

    private SoakBenchmark() {}

    /** The argument is the number of minutes. */
    public static void run(List<String> arguments) throws Exception {
        long nanos = TimeUnit.MINUTES.toNanos(Sizes.of(arguments, 20).get(0));
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
            IdleAgents residents = workspace.own(new IdleAgents(coordinator.url(), RESIDENTS));
            FleetOperations fleet = FleetOperations.on(coordinator);
            fleet.awaitAgents(residents.all().size());
            ResultTable.heading(
                    "Minute",
                    "Operations",
                    "Agents that left",
                    "Coordinator: heap, MB",
                    "Threads",
                    "Files",
                    "Agents: heap, MB",
                    "Threads",
                    "Files");
            long began = System.nanoTime();
            int operations = 0;
            int visitors = 0;
            for (int look = 1; look <= LOOKS; look++) {
                while (System.nanoTime() - began < nanos / LOOKS * look) {
                    operations += visit(coordinator, "visitor-" + visitors++);
                }
                List<Object> cells =
                        new ArrayList<>(List.of(Math.round((System.nanoTime() - began) / 6e10), operations, visitors));
                for (ProcessHandle process : List.of(coordinator.process().handle(), ProcessHandle.current())) {
                    cells.addAll(List.of(
                            ProcessStats.liveMegabytes(process),
                            ProcessStats.status(process, "Threads"),
                            ProcessStats.openFiles(process)));
                }
                ResultTable.row(cells.toArray());
            }
        }
    }

    /** Returns how many operations ran meanwhile. */
    private static int visit(CoordinatorProcess coordinator, String name) throws Exception {
        FleetOperations fleet = FleetOperations.on(coordinator);
        int pauses = 30;
        int dumps = 6;
        try (Fleetpoint visitor = Fleetpoint.builder()
                .coordinator(coordinator.url())
                .name(name)
                .label("app", "bench")
                .start()) {
            visitor.gate("work").enter().close();
            fleet.awaitAgents(RESIDENTS + 1);
            for (int i = 0; i < pauses; i++) {
                fleet.pauseAndRelease();
            }
            for (int i = 0; i < dumps; i++) {
                fleet.getText("/v1/operations/"
                        + fleet.run("thread-dump", Map.of()).path("id").asText() + "/result?format=text");
            }
        }
        Await.until(
                "the visitor to leave",
                () -> fleet.get("/v1/agents").path("agents").size() == RESIDENTS);
        return pauses + dumps;
    }
}
