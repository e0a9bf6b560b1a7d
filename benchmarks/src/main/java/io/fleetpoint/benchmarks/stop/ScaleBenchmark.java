package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.measure.InterleavedSampler;

import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.ProcessStats;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.benchmarks.fleet.FakeAgents;
import java.time.Duration;
import java.util.List;

/** One leader with a 512 MB heap, and a swarm. It needs about 11,000 open files for each process. */
public final class ScaleBenchmark {
    private static final int IDLE_SECONDS = 15;

    private ScaleBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        ResultTable.heading("Agents", "Stopped", "µs for each agent", "Live heap, MB", "Idle, % of a core");
        for (int size : ResultTable.sizes(arguments, 1000, 10_000)) {
            try (CoordinatorProcess coordinator = CoordinatorProcess.single("-Xmx512m", "-XX:+ExitOnOutOfMemoryError");
                    FakeAgents unused = new FakeAgents(coordinator.url(), size)) {
                coordinator.rest().awaitAgents(size);
                InterleavedSampler turns = new InterleavedSampler();
                Samples stopped = turns.add(coordinator.rest()::forceSafepoint);
                turns.run(Math.max(3, 10_000 / size));
                double heap = ProcessStats.liveMegabytes(coordinator.handle());
                // The first spell lets the compilers finish.
                idleShare(coordinator);
                ResultTable.row(size, stopped, 1e3 * stopped.median() / size, heap, 100 * idleShare(coordinator));
            }
        }
    }

    private static double idleShare(CoordinatorProcess coordinator) throws InterruptedException {
        Duration before = coordinator.handle().info().totalCpuDuration().orElseThrow();
        Thread.sleep(IDLE_SECONDS * 1000L);
        return coordinator
                        .handle()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .minus(before)
                        .toMillis()
                / (IDLE_SECONDS * 1e3);
    }
}
