package io.fleetpoint.agent.internal.dump;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Steps that put threads where a test wants them. An interrupt ends any of them but a blocked monitor. */
final class Threads {
    interface Step {
        void run() throws InterruptedException;
    }

    private Threads() {}

    static Thread start(String name, Step step) {
        Thread thread = new Thread(
                null,
                () -> {
                    try {
                        step.run();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                name,
                8 << 20);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void inMonitor(Object monitor, Step step) throws InterruptedException {
        synchronized (monitor) {
            step.run();
        }
    }

    static void inLock(ReentrantLock lock, Step step) throws InterruptedException {
        lock.lockInterruptibly();
        try {
            step.run();
        } finally {
            lock.unlock();
        }
    }

    static void meet(CountDownLatch others, Step then) throws InterruptedException {
        others.countDown();
        others.await();
        then.run();
    }

    static void stay() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    static boolean isParkedOn(ReentrantLock lock, Thread thread) {
        return lock.hasQueuedThread(thread) && thread.getState() == Thread.State.WAITING;
    }

    static long noHurry() {
        return System.nanoTime() + TimeUnit.HOURS.toNanos(1);
    }

    static void descend(int depth, Step then) throws InterruptedException {
        if (depth == 0) {
            then.run();
        } else {
            descend(depth - 1, then);
        }
    }

    static void until(BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos > TimeUnit.SECONDS.toNanos(60)) {
                throw new AssertionError("the threads never got there");
            }
            LockSupport.parkNanos(1_000_000);
        }
    }
}
