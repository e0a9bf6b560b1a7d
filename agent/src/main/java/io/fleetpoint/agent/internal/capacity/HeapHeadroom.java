package io.fleetpoint.agent.internal.capacity;

/**
 * How much of the heap waiting work may take. Only a collection of the old generation tells live objects from garbage,
 * and a forced one would stop the host. So this starts from the latest such collection, adds the larger of what the
 * waiting work should cost and what the heap has grown by, and in any case stops short of a heap that looks full.
 */
final class HeapHeadroom {
    private static final double MOST_LIVE = 0.8;
    private static final double MOST_FULL = 0.9;

    private final long maxBytes;
    private HeapReading latest = new HeapReading(0, 0, Long.MAX_VALUE);
    private long takenAtLatest;

    /** The host's own live objects. */
    private long hostBytes;

    /**
     * An upper bound of {@link #hostBytes}, which takes all that had survived a collection before work first waited to
     * be live.
     */
    private long hostBytesAtMost = Long.MAX_VALUE;

    private long settledBeforeWaiting;

    HeapHeadroom(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /**
     * Takes a new reading.
     *
     * @param taken the bytes reserved for waiting work
     * @param beginning whether all waiting work has left since the last reading
     */
    void update(HeapReading reading, long taken, boolean beginning) {
        if (reading.live() != latest.live()) {
            hostBytes = Math.max(0, reading.live() - takenAtLatest);
            settledBeforeWaiting = reading.settled() - takenAtLatest;
            hostBytesAtMost = settledBeforeWaiting;
        }
        if (beginning) {
            settledBeforeWaiting = reading.settled();
            hostBytesAtMost = Math.min(hostBytesAtMost, reading.settled());
        }
        latest = reading;
        takenAtLatest = taken;
    }

    long free(long taken) {
        long waiting = Math.max(taken, latest.settled() - settledBeforeWaiting);
        return Math.max(0, Math.min(budget() - hostBytes - waiting, untilFull()));
    }

    long expected() {
        return Math.max(0, Math.min(budget() - Math.max(hostBytes, hostBytesAtMost), untilFull()));
    }

    /** Live objects that overflow the old generation make every collection a full one. */
    private long budget() {
        return (long) Math.min(MOST_LIVE * (double) maxBytes, MOST_FULL * (double) latest.oldMax());
    }

    private long untilFull() {
        return (long) (MOST_FULL * (double) maxBytes) - latest.settled();
    }
}
