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

    /** A pool that has been found. Looking into it is left until it turns out to be a new one. */
    record Found(Executor executor, Supplier<ServerPool> open) {}

    int size();

    /** A change and not a size, since other applications in the container may be borrowing too. */
    void resizeBy(int threads);

    /** The most requests that may wait, where the container has a limit that cannot be raised. */
    default int waitingLimit() {
        return Integer.MAX_VALUE;
    }

    static boolean onVirtualThread() {
        return new ReflectedObject(Thread.currentThread()).is("java.lang.VirtualThread");
    }
}
