package io.fleetpoint.benchmarks.gate;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of going in and out of an open gate, beside other ways to let one thread stop the rest. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
public class GateBenchmark {
    /** With no coordinator the agent is inert, and an inert gate runs the same code as any open one. */
    private final Gate gate = Fleetpoint.builder().start().gate("bench");

    private final Semaphore semaphore = new Semaphore(Integer.MAX_VALUE, true);
    private final Lock readLock = new ReentrantReadWriteLock().readLock();

    @SuppressWarnings("ThreadLocalUsage") // A gate, too, has to find its thread's slot through an instance.
    private final ThreadLocal<Slot> slots = ThreadLocal.withInitial(Slot::new);

    volatile boolean closed;

    /** A pass that stays open for the whole run. */
    @State(Scope.Thread)
    @SuppressWarnings("NullAway.Init")
    public static class Inside {
        Pass pass;

        @Setup
        public void enter(GateBenchmark benchmark) {
            pass = benchmark.gate.enter();
        }

        @TearDown
        public void leave() {
            pass.close();
        }
    }

    static final class Slot {
        long before1, before2, before3, before4, before5, before6, before7;
        volatile long inside;
        long after1, after2, after3, after4, after5, after6, after7;
    }

    @Benchmark
    public void gate() {
        gate.enter().close();
    }

    @Benchmark
    public void poll(Inside inside) {
        inside.pass.poll();
    }

    /** The least that a gate can cost if a closer is to learn at once who is inside: a fence each way. */
    @Benchmark
    public boolean fencedSlot() {
        Slot slot = slots.get();
        slot.inside = 1;
        boolean stop = closed;
        slot.inside = 0;
        return stop || closed;
    }

    @Benchmark
    public void fairSemaphore() {
        semaphore.acquireUninterruptibly();
        semaphore.release();
    }

    @Benchmark
    @SuppressWarnings("LockNotBeforeTry") // Nothing runs under the lock.
    public void readLock() {
        readLock.lock();
        readLock.unlock();
    }

    /** The least that a poll can cost. */
    @Benchmark
    public boolean volatileRead() {
        return closed;
    }
}
