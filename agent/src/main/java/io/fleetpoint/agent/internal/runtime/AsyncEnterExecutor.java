package io.fleetpoint.agent.internal.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Completes the futures of work that waited at a gate. The gates' waiting limits bound its queue. */
final class AsyncEnterExecutor implements Executor {
    private static final int THREADS = 16;

    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            AgentThreads.IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> AgentThreads.daemon("async", work));

    AsyncEnterExecutor() {
        pool.allowCoreThreadTimeOut(true);
    }

    /** Queues before it asks for a thread, so that a JVM that has none to give loses no waiter. */
    @Override
    public void execute(Runnable completion) {
        pool.getQueue().add(completion);
        addThreadIfNeeded();
    }

    /** Adds a thread if work is waiting for one. */
    void addThreadIfNeeded() {
        try {
            if (!pool.getQueue().isEmpty()) {
                pool.prestartCoreThread();
            }
        } catch (OutOfMemoryError e) {
            // The watchdog asks again.
        }
    }

    void shutdown() {
        pool.shutdown();
    }
}
