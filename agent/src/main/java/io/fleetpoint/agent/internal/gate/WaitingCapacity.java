package io.fleetpoint.agent.internal.gate;

/** How much waiting work a JVM can bear, in bytes of heap. Any thread may call any method. */
public interface WaitingCapacity {
    /** A servlet request that waits on its thread takes about 115 KB. */
    long THREAD_BYTES = 128 << 10;

    long ASYNC_BYTES = 16 << 10;

    WaitingCapacity UNLIMITED = new WaitingCapacity() {
        @Override
        public boolean reserve(long bytes) {
            return true;
        }

        @Override
        public void release(long bytes) {}

        @Override
        public long expected() {
            return Long.MAX_VALUE;
        }
    };

    /** Takes this much if it is there. */
    boolean reserve(long bytes);

    void release(long bytes);

    /** How much a pause that began now could count on. It errs low. */
    long expected();
}
