package io.fleetpoint.benchmarks.cluster;

import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.measure.Samples;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** From {@code kill -9} of the leader during a hold to the first renewal that succeeds, asked of a surviving node. */
public final class FailoverBenchmark {
    private static final int AGENTS = 10;
    private static final Duration GIVE_UP = Duration.ofSeconds(25);
    /** Lets a restarted node finish starting, which on a small machine takes the others' CPU. */
    private static final Duration REST = Duration.ofSeconds(8);

    private FailoverBenchmark() {}

    /** The argument is the number of failovers. */
    public static void run(List<String> arguments) throws Exception {
        int rounds = arguments.isEmpty() ? 7 : Integer.parseInt(arguments.get(0));
        Samples failovers = new Samples();
        try (CoordinatorCluster cluster = new CoordinatorCluster();
                IdleAgents agents = new IdleAgents(cluster.urls(), AGENTS)) {
            for (int round = 0; round < rounds; round++) {
                Thread.sleep(REST.toMillis());
                CoordinatorProcess leader = cluster.leader();
                leader.rest().awaitAgents(agents.all().size());
                FleetOperations survivor = cluster.nodes().stream()
                        .filter(node -> !node.equals(leader))
                        .findFirst()
                        .orElseThrow()
                        .rest();
                String pause = "/v1/pauses/"
                        + survivor.post("/v1/pauses", Map.of("selector", "*", "gates", List.of("*"), "lease", "30s"))
                                .path("id")
                                .asText();
                long killed = System.nanoTime();
                leader.kill();
                renewAsSoonAsPossible(survivor, pause, killed);
                double millis = (System.nanoTime() - killed) / 1e6;
                failovers.add(millis);
                String verdict = survivor.post(pause + "/release", Map.of())
                        .path("verdict")
                        .asText();
                System.out.printf(
                        Locale.ROOT, "failover %d: renewed after %.0f ms, released %s%n", round + 1, millis, verdict);
                leader.restart();
                cluster.awaitReady();
            }
        }
        System.out.printf(
                Locale.ROOT, "median %.0f ms, worst %.0f ms%n", failovers.median(), failovers.percentile(100));
    }

    private static void renewAsSoonAsPossible(FleetOperations rest, String pause, long sinceNanos)
            throws IOException, InterruptedException {
        while (true) {
            try {
                rest.post(pause + "/renew", Map.of());
                return;
            } catch (IOException notYet) {
                if (System.nanoTime() - sinceNanos > GIVE_UP.toNanos()) {
                    throw notYet;
                }
                Thread.sleep(20);
            }
        }
    }
}
