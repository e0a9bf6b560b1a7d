package io.fleetpoint.coordinator.core;

/** Says when it is time to repeat the commands that have had no answer. */
public final class Repeater {
    private static final long EVERY_MILLIS = 500;

    private final Term term;
    private long lastNanos;

    public Repeater(Term term) {
        this.term = term;
        this.lastNanos = term.nanos();
    }

    public void reset() {
        lastNanos = term.nanos();
    }

    public boolean due() {
        boolean due = term.millisSince(lastNanos) >= EVERY_MILLIS;
        if (due) {
            reset();
        }
        return due;
    }
}
