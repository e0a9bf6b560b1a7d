package io.fleetpoint.system.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** What Maven built or fetched for these tests, and tells them through system properties. */
public final class TestFiles {
    public static final Path OTHER_PROTOBUF_JAR = path("test.protobufJar");
    public static final Path TEST_CLASSES = path("test.classes");
    static final Path WORKSPACES = path("test.workspaces");

    private TestFiles() {}

    private static Path path(String property) {
        String value = requireNonNull(System.getProperty(property), property + " is not set; run mvn verify");
        return Path.of(value).normalize();
    }
}
