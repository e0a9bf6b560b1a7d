package io.fleetpoint.calls.support.pool;

import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** What limits the requests that a container serves at once. */
interface ServerPool {
    /** The size of a pool that starts a virtual thread for every request. */
    int UNBOUNDED = Integer.MAX_VALUE;

    ServerPool VIRTUAL = new ServerPool() {
        @Override
        public int size() {
            return UNBOUNDED;
        }

        @Override
        public void resizeBy(int threads) {}
    };

    /**
     * A container's executor. Inspecting it takes reflection, so {@code open} is called only for one that has not been
     * seen before.
     */
    record Found(Executor executor, Supplier<ServerPool> open) {}

    int size();

    /** Takes a change and not a size, since other applications in the container may be growing the same pool. */
    void resizeBy(int threads);

    /** The most requests that may wait, where the container has a limit that cannot be raised. */
    default int waitingLimit() {
        return Integer.MAX_VALUE;
    }

    static boolean onVirtualThread() {
        try {
            return (Boolean) Thread.class.getMethod("isVirtual").invoke(Thread.currentThread());
        } catch (ReflectiveOperationException noVirtualThreadsInThisJdk) {
            return false;
        }
    }
}
