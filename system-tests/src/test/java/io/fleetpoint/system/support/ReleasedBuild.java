package io.fleetpoint.system.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** The jars of the last release, in the checkout that {@code -Dtest.released} names. */
public final class ReleasedBuild {
    private static final Path ROOT = Path.of(
            requireNonNull(System.getProperty("test.released"), "test.released is not set; run .ci/run upgrade"));

    public static final Path CLI_JAR = ROOT.resolve("cli/target/fleetpoint.jar");
    public static final Path AGENT_JAR = ROOT.resolve("agent/target/fleetpoint-agent.jar");

    private ReleasedBuild() {}
}
