package io.fleetpoint.benchmarks.stop;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.benchmarks.lab.Agents;
import io.fleetpoint.benchmarks.lab.Coordinator;
import io.fleetpoint.benchmarks.lab.Rest;
import io.fleetpoint.benchmarks.lab.Samples;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The {@code stoppedMillis} of {@code force-safepoint} beside the TCP floor, taking turns so that both meet the same noise. */
public final class StopBenchmark {
    private static final int ROUNDS_A_TURN = 10;

    private StopBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> sizes) throws Exception {
        System.out.println("agents  first ms  p50 ms  p99 ms  floor p50  floor p99  p50/floor");
        for (String size : sizes.isEmpty() ? List.of("10", "100", "1000") : sizes) {
            measure(Integer.parseInt(size));
        }
    }

    private static void measure(int size) throws Exception {
        try (Coordinator coordinator = Coordinator.single();
                Agents agents = new Agents(coordinator.url(), size);
                TcpFloor floor = new TcpFloor(size)) {
            Rest rest = coordinator.rest();
            rest.awaitAgents(agents.all().size());
            double first = forceSafepoint(rest);
            int turns = Math.max(10, Math.min(100, 6000 / size));
            alternate(rest, floor, turns, new Samples(), new Samples());
            Samples ours = new Samples();
            Samples bare = new Samples();
            alternate(rest, floor, turns, ours, bare);
            System.out.printf(
                    Locale.ROOT,
                    "%6d  %8.1f  %6.2f  %6.2f  %9.2f  %9.2f  %9.2f%n",
                    size,
                    first,
                    ours.median(),
                    ours.percentile(99),
                    bare.median(),
                    bare.percentile(99),
                    ours.median() / bare.median());
        }
    }

    private static void alternate(Rest rest, TcpFloor floor, int turns, Samples ours, Samples bare) throws Exception {
        for (int turn = 0; turn < turns; turn++) {
            for (int i = 0; i < ROUNDS_A_TURN; i++) {
                ours.add(forceSafepoint(rest));
            }
            for (int i = 0; i < ROUNDS_A_TURN; i++) {
                bare.add(floor.stopAndResumeMillis());
            }
        }
    }

    private static double forceSafepoint(Rest rest) throws Exception {
        JsonNode operation =
                rest.post("/v1/operations?wait=30s", Map.of("type", "force-safepoint", "selector", "app=bench"));
        if (!operation.path("state").asText().equals("succeeded")) {
            throw new IllegalStateException("a safepoint failed: " + operation);
        }
        return operation.path("timings").required("stoppedMillis").asDouble();
    }
}
