package io.fleetpoint.harness.process;

import java.nio.file.Path;
import java.util.List;

/** The repository, and what Maven has built in it. */
public final class Checkout {
    /** The working directory, unless {@code -Dcheckout} names another. */
    public static final Path ROOT =
            Path.of(System.getProperty("checkout", ".")).toAbsolutePath().normalize();

    public static final Path CLI_JAR = ROOT.resolve("cli/target/fleetpoint.jar");
    public static final Path AGENT_JAR = ROOT.resolve("agent/target/fleetpoint-agent.jar");

    private Checkout() {}

    /** The command line for {@code fleetpoint ARGUMENTS}, which the caller may add to. */
    public static List<String> fleetpoint(String... arguments) {
        return Jdk.CURRENT.runJar(CLI_JAR, List.of(arguments));
    }
}
