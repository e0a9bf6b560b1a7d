package io.fleetpoint.coordinator.server;

import io.fleetpoint.proto.Text;

/** A setting's value as typed, and where it was typed, so that an error can point there. */
record Given(String text, String source) {
    StartupException isNot(String expected) {
        return new StartupException(source + ": " + Text.quote(text) + " is not " + expected);
    }
}
