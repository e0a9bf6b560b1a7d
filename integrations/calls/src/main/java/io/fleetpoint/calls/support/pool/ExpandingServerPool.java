package io.fleetpoint.calls.support.pool;

import io.fleetpoint.agent.ExpandablePool;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;

/**
 * Keeps a container's pool larger by the number of its threads that wait at gates.
 *
 * <p>It shrinks more slowly than the backlog. Requests that have just been let in still need their threads, and a pool
 * at its maximum ends each thread that comes free, which would leave none for a health probe. It shrinks in steps
 * because each change wakes every thread of some pools.
 */
final class ExpandingServerPool implements ExpandablePool {
    static final int LAG = 256;
    static final int STEP = 64;

    private final Executor executor;
    private final ServerPool pool;
    private final BooleanSupplier ownsCurrentThread;
    private final int limit;
    private int waiting;
    private int extraThreads;

    ExpandingServerPool(Executor executor, ServerPool pool, BooleanSupplier ownsCurrentThread, int limit) {
        this.executor = executor;
        this.pool = pool;
        this.ownsCurrentThread = ownsCurrentThread;
        this.limit = Math.min(limit, pool.waitingLimit());
    }

    @Override
    public boolean ownsCurrentThread() {
        return ownsCurrentThread.getAsBoolean();
    }

    @Override
    public int waitingLimit() {
        return limit;
    }

    @Override
    public void expandBy(int threads) {
        boolean more = threads > waiting;
        waiting = threads;
        if (threads == 0) {
            setExtraThreads(0);
        } else if (threads > extraThreads) {
            setExtraThreads(threads);
        } else if (extraThreads - threads >= LAG + STEP) {
            setExtraThreads(threads + LAG);
        }
        if (more && pool.size() != ServerPool.UNBOUNDED) {
            serveQueuedWork();
        }
    }

    private void setExtraThreads(int threads) {
        if (threads != extraThreads) {
            // Each application has its own copy of this class, and the executor is all that they share.
            synchronized (executor) {
                pool.resizeBy(threads - extraThreads);
            }
            extraThreads = threads;
        }
    }

    /** A pool starts threads only for new work, so what was queued while it was full would stay there. */
    private void serveQueuedWork() {
        try {
            executor.execute(() -> {});
        } catch (RejectedExecutionException stoppedOrFull) {
            // The next request starts the thread instead.
        }
    }
}
