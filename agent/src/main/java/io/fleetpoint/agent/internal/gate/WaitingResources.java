package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.ExpandablePool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Reserves what each piece of waiting work needs: its share of the JVM's memory and, if it blocks a pool's thread, a
 * spare thread.
 */
public final class WaitingResources {
    private static final int MAX_POOLS = 64;

    private final WaitingCapacity capacity;
    private final List<PoolExpansion> expansions = new CopyOnWriteArrayList<>();

    public WaitingResources(WaitingCapacity capacity) {
        this.capacity = capacity;
    }

    public synchronized void addPool(ExpandablePool pool) {
        if (expansions.size() == MAX_POOLS) {
            throw new IllegalStateException(
                    "an agent has at most " + MAX_POOLS + " pools; remove those that have been shut down");
        }
        if (expansions.stream().noneMatch(expansion -> expansion.pool.equals(pool))) {
            expansions.add(new PoolExpansion(pool));
        }
    }

    public synchronized void removePool(ExpandablePool pool) {
        expansions.removeIf(expansion -> expansion.pool.equals(pool));
    }

    /**
     * Returns what releases the reservation, or null if none can be made. It runs the pool's code, so the caller must
     * hold no lock.
     */
    @Nullable
    Runnable reserve(boolean blocksThread) {
        long bytes = blocksThread ? WaitingCapacity.THREAD_BYTES : WaitingCapacity.ASYNC_BYTES;
        PoolExpansion expansion = blocksThread ? ofCurrentThread() : null;
        if (!capacity.reserve(bytes)) {
            return null;
        }
        if (expansion != null && !expansion.addThread()) {
            capacity.release(bytes);
            return null;
        }
        return () -> {
            capacity.release(bytes);
            if (expansion != null) {
                expansion.removeThread();
            }
        };
    }

    long expectedBytes() {
        return capacity.expected();
    }

    /** The pool that the calling thread belongs to, if it is one of those added. */
    @Nullable
    ExpandablePool poolOfCurrentThread() {
        PoolExpansion expansion = ofCurrentThread();
        return expansion == null ? null : expansion.pool;
    }

    private @Nullable PoolExpansion ofCurrentThread() {
        for (PoolExpansion expansion : expansions) {
            if (expansion.pool.ownsCurrentThread()) {
                return expansion;
            }
        }
        return null;
    }

    private static final class PoolExpansion {
        private final ExpandablePool pool;

        /** Not a monitor, which would pin a virtual thread. */
        private final ReentrantLock lock = new BargingLock();

        private int waiting;

        PoolExpansion(ExpandablePool pool) {
            this.pool = pool;
        }

        boolean addThread() {
            lock.lock();
            try {
                if (waiting >= pool.waitingLimit()) {
                    return false;
                }
                pool.expandBy(waiting + 1);
                waiting++;
                return true;
            } catch (RuntimeException | OutOfMemoryError noThread) {
                // The pool may have grown before it failed.
                resize();
                return false;
            } finally {
                lock.unlock();
            }
        }

        void removeThread() {
            lock.lock();
            try {
                waiting--;
                resize();
            } finally {
                lock.unlock();
            }
        }

        private void resize() {
            try {
                pool.expandBy(waiting);
            } catch (RuntimeException | OutOfMemoryError e) {
                // The work must still be admitted or refused. The next call sets the size again.
            }
        }
    }
}
