package io.fleetpoint.coordinator.core.catalogue;

import io.fleetpoint.coordinator.log.Spec;

/** Where an operation waits, and what it takes from its agents while it runs. */
public enum Lane {
    /** Stops its agents together, and has them to itself. */
    SAFEPOINT,
    /** Has its agents, or its current batch, to itself. */
    MEDIUM,
    /** Runs beside anything, since a thread dump is wanted most while a pause is stuck. */
    DIAGNOSTIC,
    /** Runs beside anything and waits for nothing: a recording that takes minutes must not hold up a pause or a dump. */
    BACKGROUND,
    /** Runs inside an open pause, on that pause's agents. */
    WITHIN;

    public static Lane of(Spec spec) {
        if (!spec.getWithin().isEmpty()) {
            return WITHIN;
        }
        if (spec.getMode() == Spec.Mode.SAFEPOINT) {
            return SAFEPOINT;
        }
        if (spec.getMode() == Spec.Mode.PARALLEL && spec.getBackground()) {
            return BACKGROUND;
        }
        return spec.getMode() == Spec.Mode.PARALLEL && spec.getLight() ? DIAGNOSTIC : MEDIUM;
    }

    public boolean exclusive() {
        return this == SAFEPOINT || this == MEDIUM;
    }
}
