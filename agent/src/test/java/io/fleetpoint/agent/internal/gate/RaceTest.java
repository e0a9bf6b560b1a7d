package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.proto.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pauses as fast as it can while workers race it. The oracle is the test's own: {@link #held} is set only
 * between an empty answer and the next change, and work that sees its gate there has got through.
 */
class RaceTest implements GateSet.Listener {
    private static final long RUN_NANOS = TimeUnit.MILLISECONDS.toNanos(Long.getLong("race.millis", 2500));
    private static final long STUCK_SECONDS = 20;
    private static final List<List<String>> CLOSURES =
            List.of(List.of("a"), List.of("b"), List.of("a", "b"), List.of("b", "c"), List.of("*"));

    private final Semaphore drainSignals = new Semaphore(0);
    private final LocalGateSet gateSet = new LocalGateSet(this, Runnable::run, false);
    private final List<Gate> gates = List.of(gateSet.gate("a"), gateSet.gate("b"), gateSet.gate("c"));
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final AtomicLong clock = new AtomicLong();
    private final List<RacingWorker> workers = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(1);
    private volatile List<String> held = List.of();
    private volatile boolean stopped;

    private interface Round {
        void play() throws InterruptedException;
    }

    /** One worker races the closer on another core; many are also preempted at arbitrary instructions. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 8})
    void noInterleavingPassesASealedGateAndNoReleaseLeavesWorkParked(int threads) throws Exception {
        race(threads, RacingWorker::step, this::pause);
    }

    @Test
    void noReturnFromASafeRegionPassesASealedGate() throws Exception {
        race(3, RacingWorker::stepThroughSafeRegions, this::ambush);
    }

    private void race(int threads, Consumer<RacingWorker> step, Round round) throws InterruptedException {
        List<Thread> running =
                IntStream.range(0, threads).mapToObj(seed -> start(seed, step)).toList();
        try {
            long start = System.nanoTime();
            do {
                round.play();
            } while (System.nanoTime() - start < RUN_NANOS && failure.get() == null);
        } finally {
            stopped = true;
            held = List.of();
            gateSet.open();
        }
        for (Thread thread : running) {
            thread.join(TimeUnit.SECONDS.toMillis(STUCK_SECONDS));
            assertThat(thread.isAlive()).as("%s is still parked", thread).isFalse();
        }
        assertThat(failure.get()).isNull();
        assertThat(gateSet.gateStates()).allMatch(gate -> gate.getInside() == 0 && gate.getWaiting() == 0);
    }

    private void pause() throws InterruptedException {
        List<String> names = CLOSURES.get(random.nextInt(CLOSURES.size()));
        // The gates that both pauses name must stay shut while one replaces the other.
        held = held.stream().filter(name -> Names.covers(names, name)).toList();
        boolean drainedBefore = gates.stream().allMatch(g -> held.contains(g.name()) || !Names.covers(names, g.name()));
        boolean twoRounds = random.nextBoolean();
        if (twoRounds || !drainedBefore) {
            held = List.of();
        }
        gateSet.close(names, !twoRounds);
        if (random.nextInt(8) > 0) {
            hold(names);
        }
        if (random.nextInt(4) > 0) {
            release();
        }
    }

    /**
     * Wakes from a sleep, which preempts a worker at an arbitrary instruction, and then holds until every worker
     * has run into its gate: a shorter hold may be over before the one that slipped through runs again.
     */
    private void ambush() throws InterruptedException {
        LockSupport.parkNanos(1);
        gateSet.close(List.of("*"), true);
        drain(gateSet::isSealedAndEmpty);
        held = List.of("a", "b", "c");
        spinUntil("a worker ran on at sealed gates", () -> gateSet.waited() == workers.size());
        held = List.of();
        gateSet.open();
    }

    private void hold(List<String> names) throws InterruptedException {
        drain(gateSet::isOwnWorkDrained);
        dawdle();
        assertThat(gateSet.isOwnWorkDrained()).as("quiet stays quiet").isTrue();
        gateSet.seal();
        drain(gateSet::isSealedAndEmpty);
        held = gates.stream()
                .map(Gate::name)
                .filter(name -> Names.covers(names, name))
                .toList();
        dawdle();
        assertThat(gateSet.isSealedAndEmpty()).as("empty stays empty").isTrue();
    }

    private void release() {
        held = List.of();
        gateSet.open();
        if (random.nextInt(4) == 0) {
            // Every free slot now looks idle, to newcomers and to the sweep.
            gateSet.tick(clock.addAndGet(TimeUnit.SECONDS.toNanos(2)));
            assertThat(gateSet.gateStates()).allMatch(gate -> gate.getWaiting() == 0);
        }
        if (random.nextInt(256) == 0) {
            workers.forEach(this::awaitProgress);
        }
        dawdle();
    }

    /** Waits on the listener alone, so that a lost signal fails the test. */
    private void drain(BooleanSupplier done) throws InterruptedException {
        drainSignals.drainPermits();
        while (!done.getAsBoolean()) {
            if (!drainSignals.tryAcquire(STUCK_SECONDS, TimeUnit.SECONDS)) {
                throw new AssertionError("the drain never ended: " + gateSet.stragglers(4), failure.get());
            }
        }
    }

    /** The next release would rescue a waiter that this one missed, so some releases are left to stand. */
    private void awaitProgress(RacingWorker worker) {
        long before = worker.steps.get();
        spinUntil("a worker stayed parked at open gates", () -> worker.steps.get() != before);
    }

    private void spinUntil(String otherwise, BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean() && failure.get() == null) {
            assertThat(TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start))
                    .as("seconds that %s", otherwise)
                    .isLessThan(STUCK_SECONDS);
            LockSupport.parkNanos(1);
        }
    }

    /** A closer that sleeps lets workers get going, and preempts one when it wakes. */
    private void dawdle() {
        if (random.nextInt(16) == 0) {
            LockSupport.parkNanos(1);
        }
        for (int spins = random.nextInt(64); spins > 0; spins--) {
            Thread.onSpinWait();
        }
    }

    private Thread start(int seed, Consumer<RacingWorker> step) {
        RacingWorker worker = new RacingWorker(gates, this::work, seed);
        workers.add(worker);
        Thread thread = new Thread(() -> {
            while (!stopped) {
                step.accept(worker);
            }
        });
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((unused, thrown) -> failure.compareAndSet(null, thrown));
        thread.start();
        return thread;
    }

    private void work(Gate gate) {
        if (held.contains(gate.name())) {
            failure.compareAndSet(null, new AssertionError("work is inside sealed " + gate));
        }
    }

    @Override
    public void drainChanged() {
        drainSignals.release();
    }

    @Override
    public void declarationsChanged() {}
}
