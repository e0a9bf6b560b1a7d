package io.fleetpoint.coordinator.api;

import com.fasterxml.jackson.annotation.JsonValue;

/** Where an operation stands. It has ended in every state after {@link #HELD}. */
public enum OperationState {
    /** It waits for its agents. */
    QUEUED,
    /** It has started. */
    RUNNING,
    /** It is a pause, and the fleet stands still. */
    HELD,
    /** Every agent did its part. */
    SUCCEEDED,
    /** Some agents did their part, or the safepoint around them was not intact. */
    PARTIAL,
    /** No agent did its part, or the pause was not intact. */
    FAILED,
    /** A caller cancelled it. */
    CANCELLED,
    /** It did not start in time, or the pause was not renewed. */
    EXPIRED;

    public boolean hasEnded() {
        return compareTo(HELD) > 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return EnumWords.of(this);
    }
}
