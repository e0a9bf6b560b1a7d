package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.benchmarks.measure.InterleavedSampler;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.measure.Sizes;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The {@code stoppedMillis} of {@code force-safepoint} on real agents, beside the floor and the other baselines. */
public final class StopBenchmark {
    /** Its cost grows with the square of the workers. */
    private static final int MOST_FOR_CURATOR = 100;

    private StopBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading(
                "Agents",
                "Fleetpoint",
                "Floor",
                "ZooKeeper",
                "Curator",
                "Times the floor",
                "Times faster than ZooKeeper",
                "First stop",
                "Times the median");
        StopChart chart = new StopChart();
        for (int size : Sizes.of(arguments, 10, 100, 1000)) {
            measure(size, chart);
        }
        Files.writeString(Path.of("benchmarks/target/stop.svg"), chart.svg());
    }

    private static void measure(int size, StopChart chart) throws Exception {
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace);
            IdleAgents agents = workspace.own(new IdleAgents(coordinator.url(), size));
            FleetOperations fleet = FleetOperations.on(coordinator);
            fleet.awaitAgents(agents.all().size());
            // Nobody pauses a fleet in the second in which it starts, while the compilers still have both cores.
            Thread.sleep(5000);
            double first = fleet.forceSafepoint();
            try (ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble(1);
                    Baseline floor = new TcpFloor(size);
                    Baseline watches = new ZooKeeperWatches(ensemble, size);
                    Baseline barrier = new CuratorBarrier(ensemble, size > MOST_FOR_CURATOR ? 0 : size)) {
                InterleavedSampler sampler = new InterleavedSampler();
                Samples ours = sampler.add(fleet::forceSafepoint);
                Samples bare = sampler.time(floor::stopAndResume);
                Samples zooKeeper = sampler.time(watches::stopAndResume);
                Samples curator = size > MOST_FOR_CURATOR ? new Samples() : sampler.time(barrier::stopAndResume);
                sampler.run(Math.max(10, Math.min(60, 1500 / size)));
                ResultTable.row(
                        size,
                        ours,
                        bare,
                        zooKeeper,
                        curator,
                        ours.median() / bare.median(),
                        zooKeeper.median() / ours.median(),
                        first,
                        first / ours.median());
                chart.add(size, "Floor", bare.median());
                chart.add(size, "Fleetpoint", ours.median());
                chart.add(size, "ZooKeeper", zooKeeper.median());
                if (size <= MOST_FOR_CURATOR) {
                    chart.add(size, "Curator", curator.median());
                }
            }
        }
    }
}
