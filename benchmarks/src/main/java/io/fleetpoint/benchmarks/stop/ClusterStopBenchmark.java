package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.measure.InterleavedSampler;

import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.measure.Samples;
import java.util.List;

/** Stops on three nodes beside three ZooKeepers, and what a caller waits for around them. */
public final class ClusterStopBenchmark {
    private ClusterStopBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading("Agents", "Stopped", "Request to answer", "Pause and release", "One commit, mean", "ZooKeeper");
        for (int size : ResultTable.sizes(arguments, 10, 100, 1000)) {
            try (CoordinatorCluster cluster = new CoordinatorCluster();
                    IdleAgents agents = new IdleAgents(cluster.urls(), size)) {
                cluster.nodes().get(0).rest().awaitAgents(agents.all().size());
                measure(cluster, size);
            }
        }
    }

    private static void measure(CoordinatorCluster cluster, int size) throws Exception {
        try (ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble(3);
                Baseline watches = new ZooKeeperWatches(ensemble, size)) {
            FleetOperations rest = cluster.leader().rest();
            rest.awaitAgents(size);
            double secondsBefore = rest.metric("fleetpoint_raft_commit_seconds_sum");
            double commitsBefore = rest.metric("fleetpoint_raft_commit_seconds_count");
            InterleavedSampler turns = new InterleavedSampler();
            Samples stopped = turns.add(rest::forceSafepoint);
            Samples answered = turns.time(rest::forceSafepoint);
            Samples paused = turns.time(rest::pauseAndRelease);
            Samples zooKeeper = turns.time(watches::stopAndResume);
            turns.run(Math.max(3, Math.min(15, 1000 / size)));
            double commit = 1e3
                    * (rest.metric("fleetpoint_raft_commit_seconds_sum") - secondsBefore)
                    / (rest.metric("fleetpoint_raft_commit_seconds_count") - commitsBefore);
            ResultTable.row(size, stopped, answered, paused, commit, zooKeeper);
        }
    }
}
