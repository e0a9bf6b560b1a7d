package io.fleetpoint.calls.support.pool;

import io.fleetpoint.agent.ExpandablePool;
import java.util.Collections;
import java.util.OptionalInt;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * A pool that cannot be grown, and whose size is unknown. It has at least the threads seen so far, so three quarters of
 * those may wait.
 */
final class UnknownPool implements ExpandablePool {
    private final Set<Thread> seen = Collections.newSetFromMap(new WeakHashMap<>());
    private final OptionalInt limit;

    UnknownPool(OptionalInt limit) {
        this.limit = limit;
    }

    synchronized void addCurrentThread() {
        seen.add(Thread.currentThread());
    }

    @Override
    public synchronized boolean ownsCurrentThread() {
        return seen.contains(Thread.currentThread());
    }

    @Override
    public synchronized int waitingLimit() {
        seen.removeIf(thread -> !thread.isAlive());
        return limit.orElse(PoolSizes.mostOf(seen.size()));
    }

    @Override
    public void expandBy(int threads) {}
}
