package io.fleetpoint.coordinator.api;

import com.fasterxml.jackson.annotation.JsonValue;

/** How a hold went, from best to worst. */
public enum Verdict {
    /** Every worker confirms that it let no work run. */
    INTACT,
    /** A worker did not say, so work may have run. */
    UNCONFIRMED,
    /** A worker is known not to have been held throughout. */
    BROKEN,
    /** The fleet was never held. Only an operation has this verdict; its receipt says broken. */
    ABORTED;

    @JsonValue
    @Override
    public String toString() {
        return EnumWords.of(this);
    }
}
