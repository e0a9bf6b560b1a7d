package io.fleetpoint.system.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** What Maven built or fetched for these tests, and tells them through system properties. */
public final class TestFiles {
    public static final Path ROOT = path("test.root");
    public static final Path CLI_JAR = path("test.cliJar");
    public static final Path AGENT_JAR = path("test.agentJar");
    public static final Path OTHER_PROTOBUF_JAR = path("test.protobufJar");
    public static final Path TEST_CLASSES = path("test.classes");
    static final Path LABS = path("test.labs");

    private TestFiles() {}

    private static Path path(String property) {
        String value = requireNonNull(System.getProperty(property), property + " is not set; run mvn verify");
        return Path.of(value).normalize();
    }
}
