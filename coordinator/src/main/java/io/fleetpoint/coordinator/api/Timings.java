package io.fleetpoint.coordinator.api;

import org.jspecify.annotations.Nullable;

/**
 * Where an operation's time went. All but the first are null if nothing was stopped, or if the leader
 * changed during the stop: no one clock saw it all.
 *
 * @param stoppedMillis from just before the first CLOSE was sent to the last acknowledged RESUME
 */
public record Timings(
        double queuedMillis,
        @Nullable Double reachingMillis,
        @Nullable Double heldMillis,
        @Nullable Double leavingMillis,
        @Nullable Double stoppedMillis) {

    /** Nanoseconds as milliseconds, to the microsecond. */
    public static double millis(long nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }
}
