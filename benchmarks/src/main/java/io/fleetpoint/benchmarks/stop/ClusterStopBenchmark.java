package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.benchmarks.measure.InterleavedSampler;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.measure.Sizes;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.util.List;

/** Stops on three nodes beside three ZooKeepers, and what a caller waits for around them. */
public final class ClusterStopBenchmark {
    private ClusterStopBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading(
                "Agents", "Stopped", "Request to answer", "Pause and release", "One commit, mean", "ZooKeeper");
        for (int size : Sizes.of(arguments, 10, 100, 1000)) {
            try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
                CoordinatorCluster cluster = Coordinators.threeNodes(workspace);
                IdleAgents agents = workspace.own(new IdleAgents(cluster.urls(), size));
                FleetOperations.on(cluster.nodes().get(0))
                        .awaitAgents(agents.all().size());
                measure(cluster, size);
            }
        }
    }

    private static void measure(CoordinatorCluster cluster, int size) throws Exception {
        try (ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble(3);
                Baseline watches = new ZooKeeperWatches(ensemble, size)) {
            FleetOperations fleet = FleetOperations.on(cluster.leader());
            fleet.awaitAgents(size);
            double secondsBefore = fleet.rest().metric("fleetpoint_raft_commit_seconds_sum");
            double commitsBefore = fleet.rest().metric("fleetpoint_raft_commit_seconds_count");
            InterleavedSampler sampler = new InterleavedSampler();
            Samples stopped = sampler.add(fleet::forceSafepoint);
            Samples answered = sampler.time(fleet::forceSafepoint);
            Samples paused = sampler.time(fleet::pauseAndRelease);
            Samples zooKeeper = sampler.time(watches::stopAndResume);
            sampler.run(Math.max(3, Math.min(15, 1000 / size)));
            double commit = 1e3
                    * (fleet.rest().metric("fleetpoint_raft_commit_seconds_sum") - secondsBefore)
                    / (fleet.rest().metric("fleetpoint_raft_commit_seconds_count") - commitsBefore);
            ResultTable.row(size, stopped, answered, paused, commit, zooKeeper);
        }
    }
}
