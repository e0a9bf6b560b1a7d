package io.fleetpoint.coordinator.api;

import com.fasterxml.jackson.annotation.JsonValue;

/** How one agent's task went. */
public enum Outcome {
    /** It ran to its end. */
    SUCCEEDED,
    /** There was no need to run it. */
    SKIPPED,
    /** It ran, and reported an error. */
    FAILED,
    /** It did not start, and never will. */
    NOT_RUN,
    /** The agent did not say, so it may have run. */
    UNKNOWN;

    @JsonValue
    @Override
    public String toString() {
        return EnumWords.of(this);
    }
}
