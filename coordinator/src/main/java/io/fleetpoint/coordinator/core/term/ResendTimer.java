package io.fleetpoint.coordinator.core.term;

/** Says when it is time to repeat the commands that have had no answer. */
public final class ResendTimer {
    private static final long EVERY_MILLIS = 500;

    private final LeaderClock clock;
    private long lastNanos;

    public ResendTimer(LeaderClock clock) {
        this.clock = clock;
        this.lastNanos = clock.nanos();
    }

    public void reset() {
        lastNanos = clock.nanos();
    }

    public boolean due() {
        boolean due = clock.millisSince(lastNanos) >= EVERY_MILLIS;
        if (due) {
            reset();
        }
        return due;
    }
}
