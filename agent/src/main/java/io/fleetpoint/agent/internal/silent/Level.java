package io.fleetpoint.agent.internal.silent;

/** The levels that protobuf names. */
public enum Level {
    SEVERE,
    WARNING,
    INFO,
    FINE,
    FINER,
    FINEST
}
