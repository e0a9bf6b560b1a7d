package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.lab.Agents;
import io.fleetpoint.benchmarks.lab.Cluster;
import io.fleetpoint.benchmarks.lab.Figures;
import io.fleetpoint.benchmarks.lab.Rest;
import io.fleetpoint.benchmarks.lab.Samples;
import java.util.List;

/** Stops on three nodes beside three ZooKeepers, and what a caller waits for around them. */
public final class ClusterStopBenchmark {
    private ClusterStopBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        Figures.heading("Agents", "Stopped", "Request to answer", "Pause and release", "One commit, mean", "ZooKeeper");
        for (int size : Figures.sizes(arguments, 10, 100, 1000)) {
            try (Cluster cluster = new Cluster();
                    Agents agents = new Agents(cluster.urls(), size)) {
                cluster.nodes().get(0).rest().awaitAgents(agents.all().size());
                measure(cluster, size);
            }
        }
    }

    private static void measure(Cluster cluster, int size) throws Exception {
        try (Ensemble ensemble = new Ensemble(3);
                Peer watches = new ZooKeeperWatches(ensemble, size)) {
            Rest rest = cluster.leader().rest();
            rest.awaitAgents(size);
            double secondsBefore = rest.metric("fleetpoint_raft_commit_seconds_sum");
            double commitsBefore = rest.metric("fleetpoint_raft_commit_seconds_count");
            Turns turns = new Turns();
            Samples stopped = turns.add(rest::forceSafepoint);
            Samples answered = turns.time(rest::forceSafepoint);
            Samples paused = turns.time(rest::pauseAndRelease);
            Samples zooKeeper = turns.time(watches::stopAndResume);
            turns.run(Math.max(3, Math.min(15, 1000 / size)));
            double commit = 1e3
                    * (rest.metric("fleetpoint_raft_commit_seconds_sum") - secondsBefore)
                    / (rest.metric("fleetpoint_raft_commit_seconds_count") - commitsBefore);
            Figures.row(size, stopped, answered, paused, commit, zooKeeper);
        }
    }
}
