package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.benchmarks.lab.Coordinator;
import io.fleetpoint.benchmarks.lab.Figures;
import io.fleetpoint.benchmarks.lab.Jvm;
import io.fleetpoint.benchmarks.lab.Samples;
import io.fleetpoint.benchmarks.lab.Swarm;
import java.time.Duration;
import java.util.List;

/** One leader with a 512 MB heap, and a swarm. It needs about 11,000 open files for each process. */
public final class ScaleBenchmark {
    private static final int IDLE_SECONDS = 15;

    private ScaleBenchmark() {}

    /** The arguments are the fleet sizes to measure. */
    public static void run(List<String> arguments) throws Exception {
        Figures.heading("Agents", "Stopped", "µs for each agent", "Live heap, MB", "Idle, % of a core");
        for (int size : Figures.sizes(arguments, 1000, 10_000)) {
            try (Coordinator coordinator = Coordinator.single("-Xmx512m", "-XX:+ExitOnOutOfMemoryError");
                    Swarm unused = new Swarm(coordinator.url(), size)) {
                coordinator.rest().awaitAgents(size);
                Turns turns = new Turns();
                Samples stopped = turns.add(coordinator.rest()::forceSafepoint);
                turns.run(Math.max(3, 10_000 / size));
                double heap = Jvm.liveMegabytes(coordinator.handle());
                // The first spell lets the compilers finish.
                idleShare(coordinator);
                Figures.row(size, stopped, 1e3 * stopped.median() / size, heap, 100 * idleShare(coordinator));
            }
        }
    }

    private static double idleShare(Coordinator coordinator) throws InterruptedException {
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
