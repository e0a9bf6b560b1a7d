package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Condition;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // The lock is the subject, and dies with the test.
class BargingLockTest {
    private final BargingLock lock = new BargingLock();
    private final CompletableFuture<Void> carrier = new CompletableFuture<>();

    @Test
    void aQueuedThreadThatCannotRunHoldsUpNobody() throws Exception {
        try {
            lockWithAStalledThreadInTheQueue();
            CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
            Thread watchdog = new Thread(() -> {
                Thread.currentThread().interrupt();
                lock.lock();
                lock.unlock();
                stillInterrupted.complete(Thread.interrupted());
            });
            watchdog.start();
            GateFixture.until(() -> lock.hasQueuedThread(watchdog));
            lock.unlock();
            assertThat(GateFixture.result(stillInterrupted)).isTrue();
        } finally {
            carrier.complete(null);
        }
    }

    /**
     * Stands in for a virtual thread without a carrier, on any JDK. A pool's worker that awaits a condition first
     * asks its pool for a spare thread, and is kept there; the signal then moves it to the lock's queue.
     */
    private void lockWithAStalledThreadInTheQueue() throws Exception {
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        Condition condition = lock.newCondition();
        Semaphore stall = new Semaphore(0);
        var unused = carrier.thenRun(stall::release);
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = pool -> {
            if (ForkJoinTask.inForkJoinPool() && stalled.complete(null)) {
                stall.acquireUninterruptibly();
            }
            return ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        };
        new ForkJoinPool(1, factory, null, false).execute(() -> {
            lock.lock();
            while (!carrier.isDone()) {
                condition.awaitUninterruptibly();
            }
            lock.unlock();
        });
        GateFixture.result(stalled);
        lock.lock();
        condition.signal();
        assertThat(lock.getQueueLength()).isOne();
    }
}
