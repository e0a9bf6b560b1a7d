package io.fleetpoint.coordinator.server;

/** The server cannot start. The message is complete, and meant for the person who started it. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    StartupException(String message) {
        super(message);
    }

    StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
