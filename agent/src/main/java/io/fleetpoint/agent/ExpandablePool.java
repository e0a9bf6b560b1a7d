package io.fleetpoint.agent;

/**
 * A pool of threads, such as a servlet container's, that grows by a thread for each of its own that waits at a gate.
 * It then has as many free as before the pause, for health checks and for work that is still draining.
 *
 * @see Fleetpoint#addPool
 */
public interface ExpandablePool {
    /** Whether the calling thread is one of this pool's. It is asked only of a thread that is about to wait. */
    boolean ownsCurrentThread();

    /** The most of its threads that may wait at all gates together; more work is refused. The JVM may bear fewer. */
    int waitingLimit();

    /** Makes the pool this many threads larger than its own size; 0 gives all back. Calls come one at a time. */
    void expandBy(int threads);
}
