package io.fleetpoint.coordinator.core.term;

import io.fleetpoint.coordinator.core.model.Moment;

/** The time of the event that the leader is handling. It stands still until the next event. */
public final class LeaderClock {
    private Moment now;
    private long lastSafepointEndedNanos;

    public LeaderClock(Moment now) {
        this.now = now;
        this.lastSafepointEndedNanos = now.nanos();
    }

    public void advanceTo(Moment moment) {
        now = moment;
    }

    public long nanos() {
        return now.nanos();
    }

    public long wallMillis() {
        return now.wallMillis();
    }

    public long millisSince(long earlierNanos) {
        return (now.nanos() - earlierNanos) / 1_000_000;
    }

    /** Notes that a safepoint ended now, and returns when the one before it did. */
    public long safepointEnded() {
        long previous = lastSafepointEndedNanos;
        lastSafepointEndedNanos = now.nanos();
        return previous;
    }
}
