package io.fleetpoint.system.programs;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;

/** Threads for a dump to find. Each method returns once they are in place. */
final class StuckThreads {
    private static final CountDownLatch NEVER = new CountDownLatch(1);
    private static final int DEPTH = 200;

    private StuckThreads() {}

    static void deadlock() {
        Object left = new Object();
        Object right = new Object();
        CountDownLatch bothHoldOne = new CountDownLatch(2);
        Thread first = DaemonThreads.start("left-then-right", () -> lockBoth(left, right, bothHoldOne));
        Thread second = DaemonThreads.start("right-then-left", () -> lockBoth(right, left, bothHoldOne));
        awaitState(first, Thread.State.BLOCKED);
        awaitState(second, Thread.State.BLOCKED);
    }

    /** A thread that waits at the bottom of a deep stack. */
    static void idle(String name) throws InterruptedException {
        CountDownLatch atBottom = new CountDownLatch(1);
        Thread thread = DaemonThreads.start(name, () -> descend(DEPTH, atBottom));
        atBottom.await();
        awaitState(thread, Thread.State.WAITING);
    }

    static void blockCommonPool() throws InterruptedException {
        CountDownLatch blocked = new CountDownLatch(ForkJoinPool.getCommonPoolParallelism());
        for (int i = 0; i < ForkJoinPool.getCommonPoolParallelism(); i++) {
            ForkJoinPool.commonPool().execute(DaemonThreads.runnable(() -> hogTheCommonPool(blocked)));
        }
        blocked.await();
    }

    private static void hogTheCommonPool(CountDownLatch blocked) throws InterruptedException {
        blocked.countDown();
        NEVER.await();
    }

    private static void descend(int depth, CountDownLatch atBottom) throws InterruptedException {
        if (depth > 1) {
            descend(depth - 1, atBottom);
        } else {
            atBottom.countDown();
            NEVER.await();
        }
    }

    private static void lockBoth(Object first, Object second, CountDownLatch bothHoldOne) throws InterruptedException {
        synchronized (first) {
            bothHoldOne.countDown();
            bothHoldOne.await();
            synchronized (second) {
                throw new AssertionError("the other thread holds this lock");
            }
        }
    }

    private static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            LockSupport.parkNanos(1_000_000);
        }
    }
}
