package io.fleetpoint.coordinator.core.safepoint;

/** How a hold went, from best to worst. */
public enum Verdict {
    INTACT,
    UNCONFIRMED,
    BROKEN;

    /** A pause's verdict in the history and the metrics when it never held. */
    public static final String ABORTED = "aborted";
}
