package io.fleetpoint.coordinator.api;

/** What a token may do. From {@code VIEWER} on, each role includes those before it. */
public enum Role {
    AGENT,
    VIEWER,
    DIAGNOSTICS,
    OPERATOR,
    ADMIN;

    public boolean includes(Role other) {
        return this == other || this == ADMIN || (other != AGENT && compareTo(other) > 0);
    }

    public String word() {
        return EnumWords.of(this);
    }
}
