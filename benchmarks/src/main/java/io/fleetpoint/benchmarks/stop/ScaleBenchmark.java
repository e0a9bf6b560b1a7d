package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FakeAgents;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.measure.InterleavedSampler;
import io.fleetpoint.benchmarks.measure.ProcessStats;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.measure.Sizes;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.time.Duration;
import java.util.List;

/** One leader with a 512 MB heap, and fake agents. It needs about 11,000 open files for each process. */
public final class ScaleBenchmark {
    private static final int IDLE_SECONDS = 15;

    private ScaleBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading("Agents", "Stopped", "µs for each agent", "Live heap, MB", "Idle, % of a core");
        for (int size : Sizes.of(arguments, 1000, 10_000)) {
            try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
                CoordinatorProcess coordinator =
                        Coordinators.single(workspace, "-Xmx512m", "-XX:+ExitOnOutOfMemoryError");
                workspace.own(new FakeAgents(coordinator.url(), size));
                FleetOperations.on(coordinator).awaitAgents(size);
                InterleavedSampler sampler = new InterleavedSampler();
                Samples stopped = sampler.add(FleetOperations.on(coordinator)::forceSafepoint);
                sampler.run(Math.max(3, 10_000 / size));
                double heap = ProcessStats.liveMegabytes(coordinator.process().handle());
                // The first spell lets the compilers finish.
                idleShare(coordinator);
                ResultTable.row(size, stopped, 1e3 * stopped.median() / size, heap, 100 * idleShare(coordinator));
            }
        }
    }

    private static double idleShare(CoordinatorProcess coordinator) throws InterruptedException {
        Duration before =
                coordinator.process().handle().info().totalCpuDuration().orElseThrow();
        Thread.sleep(IDLE_SECONDS * 1000L);
        return coordinator
                        .process()
                        .handle()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .minus(before)
                        .toMillis()
                / (IDLE_SECONDS * 1e3);
    }
}
