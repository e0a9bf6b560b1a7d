package io.fleetpoint.calls.support.pool;

/** The arithmetic of a container's limits. */
final class PoolSizes {
    /** A limit this large stands for none, and might overflow if it were raised. */
    static final int AMPLE = 1_000_000;

    private PoolSizes() {}

    static int changed(int size, int change) {
        return size >= AMPLE ? size : Math.max(1, size + change);
    }

    /** The part of a limit that may wait, so that probes and draining work have the rest. */
    static int mostOf(int size) {
        return (int) (size * 3L / 4);
    }
}
