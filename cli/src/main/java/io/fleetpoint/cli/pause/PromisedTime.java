package io.fleetpoint.cli.pause;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The time for which a hold is promised, on this process's monotonic clock. A promise counts from before its
 * request was sent, so a slow answer cannot outlive the hold, and a later answer never shortens it.
 *
 * @param spanNanos how much the latest answer promised
 */
record PromisedTime(long endNanos, long spanNanos) {
    private static final long SHORTEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LAPSED_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long SHORTEST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);

    static PromisedTime promised(long sentNanos, long validForMillis) {
        long spanNanos = TimeUnit.MILLISECONDS.toNanos(validForMillis);
        return new PromisedTime(sentNanos + spanNanos, spanNanos);
    }

    PromisedTime extendedBy(PromisedTime later) {
        return later.endNanos - endNanos > 0 ? later : this;
    }

    long leftNanos(long nowNanos) {
        return Math.max(0, endNanos - nowNanos);
    }

    /** Whether at least half of what was promised is still ahead. */
    boolean fresh(long nowNanos) {
        return leftNanos(nowNanos) > spanNanos / 2;
    }

    /** A third of the time left, which leaves two thirds for retries. */
    long renewInNanos(long nowNanos) {
        long left = leftNanos(nowNanos);
        return Math.max(SHORTEST_WAIT_NANOS, left == 0 ? Math.min(LAPSED_WAIT_NANOS, spanNanos / 4) : left / 3);
    }

    /** How long a node may take over a renewal, so that a frozen one leaves time to ask the others. */
    Duration patience(long nowNanos) {
        long left = leftNanos(nowNanos);
        return Duration.ofNanos(
                left == 0
                        ? LONGEST_PATIENCE_NANOS
                        : Math.max(SHORTEST_PATIENCE_NANOS, Math.min(LONGEST_PATIENCE_NANOS, left / 3)));
    }
}
