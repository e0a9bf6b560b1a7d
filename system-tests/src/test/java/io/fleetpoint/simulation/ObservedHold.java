package io.fleetpoint.simulation;

/** One caller's part in a pause. Its key is the idempotency key of both its request and its release. */
final class ObservedHold {
    final String key;

    /** Null unless its request has become a holder. */
    ObservedSafepoint pause;

    long id;

    /** When the caller first heard {@code held}. */
    long heardAt = Long.MAX_VALUE;

    /** When the caller first sent its release. */
    long releasedAt = Long.MAX_VALUE;

    boolean operatorReleases;
    boolean releaseCommitted;

    /** Its release was committed before any expiry or cancellation. */
    boolean releasedInTime;

    /** Its release by name met another's pause, and nothing could have told that it was not a holder's. */
    boolean passedForAHolder;

    ObservedHold(String key) {
        this.key = key;
    }

    /** Whether a promise to this caller still binds the fleet, if it has time left. */
    boolean stands() {
        return releasedAt == Long.MAX_VALUE && !operatorReleases && !pause.cancelAsked && !pause.releasedByAStranger;
    }

    @Override
    public String toString() {
        return pause == null ? "the failed request " + key : "pause " + id;
    }
}
