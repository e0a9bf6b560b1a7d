package io.fleetpoint.system.programs;

import com.google.protobuf.StringValue;
import java.net.URI;
import java.nio.file.Path;
import java.util.logging.LogManager;

/**
 * Picks its own log manager late, as application servers do, and brings its own protobuf. It does both only
 * after reading a line, by when the agent has had every chance to spoil them.
 */
public final class HostWithOwnLibraries {
    private HostWithOwnLibraries() {}

    public static final class OwnLogManager extends LogManager {}

    public static void main(String[] args) throws Exception {
        System.in.read();
        System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
        System.out.println(LogManager.getLogManager().getClass().getSimpleName());
        System.out.println(StringValue.parseFrom(StringValue.of("round trip").toByteArray())
                .getValue());
        URI jar = StringValue.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI();
        System.out.println(Path.of(jar).getFileName());
    }
}
