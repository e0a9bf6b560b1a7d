package io.fleetpoint.benchmarks.cluster;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Durable submissions a second on three nodes with 256 MB heaps, and whether they stop growing under a long run. */
public final class SubmissionBenchmark {
    private static final int STEP = 20_000;

    /** Equal requests behind a pause: each is committed to the log, and joins the one queued operation. */
    private static final String MERGING = "{\"type\":\"gc\",\"selector\":\"app=bench\"}";

    /** Each is committed, fails for want of an agent, has its end committed too, and enters the history. */
    private static final String DISTINCT =
            "{\"type\":\"action\",\"selector\":\"app=nobody\",\"params\":{\"name\":\"flush\"}}";

    private SubmissionBenchmark() {}

    /** The argument is the number of distinct operations. */
    public static void run(List<String> arguments) throws Exception {
        int operations = arguments.isEmpty() ? 200_000 : Integer.parseInt(arguments.get(0));
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorCluster cluster = Coordinators.threeNodes(workspace, "-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
            IdleAgents agents = workspace.own(new IdleAgents(cluster.urls(), 1));
            System.out.println("operations  per second  data directories, MB");
            for (int done = STEP; done <= operations; done += STEP) {
                double rate = Submitters.submit(cluster.leader().url(), DISTINCT, STEP);
                List<Long> sizes = cluster.nodes().stream()
                        .map(node -> size(node.dataDirectory().toFile()) >> 20)
                        .toList();
                System.out.printf(Locale.ROOT, "%10d  %10.0f  %s%n", done, rate, sizes);
            }
            CoordinatorProcess leader = cluster.leader();
            FleetOperations.on(leader).awaitAgents(agents.all().size());
            String pause = FleetOperations.on(leader)
                    .post("/v1/pauses", Map.of("selector", "*", "gates", List.of("*"), "lease", "100s"))
                    .path("id")
                    .asText();
            System.out.printf(
                    Locale.ROOT, "merging requests: %.0f per second%n", Submitters.submit(leader.url(), MERGING, STEP));
            System.out.println("a pause afterwards: "
                    + FleetOperations.on(leader)
                            .post("/v1/pauses/" + pause + "/release", Map.of())
                            .path("verdict")
                            .asText());
            for (CoordinatorProcess node : cluster.nodes()) {
                System.out.println("term seen by " + node.url() + ": "
                        + FleetOperations.on(node).get("/v1/cluster").path("term"));
            }
        }
    }

    /** A file that is deleted meanwhile counts as empty. */
    private static long size(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(SubmissionBenchmark::size).sum();
    }
}
