package io.fleetpoint.benchmarks.stop;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.benchmarks.fleet.Coordinators;
import io.fleetpoint.benchmarks.fleet.FleetOperations;
import io.fleetpoint.benchmarks.fleet.IdleAgents;
import io.fleetpoint.benchmarks.measure.ResultTable;
import io.fleetpoint.benchmarks.measure.Samples;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;

/** The longest that a working thread waits at its gate in each stop, beside the {@code stoppedMillis} that is reported for it. */
public final class StallBenchmark {
    private static final int AGENTS = 10;
    private static final int STOPS = 1000;
    private static final long WORK_NANOS = 200_000;

    private final LongAccumulator longestNanos = new LongAccumulator(Math::max, 0);
    private final LongAccumulator longestWakeNanos = new LongAccumulator(Math::max, 0);

    private StallBenchmark() {}

    public static void run(List<String> unused) throws Exception {
        new StallBenchmark().measure();
    }

    private void measure() throws Exception {
        try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
            CoordinatorProcess coordinator = Coordinators.single(workspace);
            IdleAgents agents = workspace.own(new IdleAgents(coordinator.url(), AGENTS));
            FleetOperations.on(coordinator).awaitAgents(AGENTS);
            for (Fleetpoint agent : agents.all()) {
                Thread worker = new Thread(() -> work(agent.gate("work")));
                worker.setDaemon(true);
                worker.start();
            }
            Samples reported = new Samples();
            Samples seen = new Samples();
            Samples beyond = new Samples();
            Samples wake = new Samples();
            int longer = 0;
            for (int stop = -STOPS; stop < STOPS; stop++) {
                double stopped = FleetOperations.on(coordinator).forceSafepoint();
                // Every worker is past its wait by then.
                Thread.sleep(10);
                double stall = longestNanos.getThenReset() / 1e6;
                double late = longestWakeNanos.getThenReset() / 1e6;
                if (stop >= 0) {
                    reported.add(stopped);
                    seen.add(stall);
                    wake.add(late);
                    beyond.add(Math.max(0, stall - stopped));
                    longer += stall > stopped ? 1 : 0;
                }
            }
            ResultTable.heading(
                    "Reported",
                    "Longest stall",
                    "Stops with a longer stall",
                    "By at most",
                    "Latest wake-up from a plain sleep");
            ResultTable.row(reported, seen, longer + " of " + STOPS, beyond.percentile(100), wake.percentile(100));
        }
    }

    private void work(Gate gate) {
        try {
            while (true) {
                long arrived = System.nanoTime();
                try (Pass unused = gate.enter()) {
                    long entered = System.nanoTime();
                    longestNanos.accumulate(entered - arrived);
                    LockSupport.parkNanos(WORK_NANOS);
                    longestWakeNanos.accumulate(System.nanoTime() - entered - WORK_NANOS);
                }
            }
        } catch (GateClosedException over) {
            // The benchmark has closed the agent.
        }
    }
}
