package io.fleetpoint.agent.internal.settings;

import java.util.Objects;

/** The agent's version, from the manifest of its jar. */
final class Version {
    static final String CURRENT =
            Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unknown");

    private Version() {}
}
