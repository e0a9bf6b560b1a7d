package io.fleetpoint.system.harness;

import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A {@code fleetpoint server} that keeps its port and its data directory across restarts. */
public final class Coordinator {
    private final Lab lab;
    private final Host host;
    private final int port;
    private final Path dataDirectory;
    private final List<String> options;

    /** No agent of an earlier cluster is on its way to a test's new one. */
    private final Map<String, String> environment = new HashMap<>(Map.of("FLEETPOINT_REDIAL_WAIT", "0s"));

    private Path jar = Built.CLI_JAR;
    private Child process;
    private Rest rest;

    /** Starts nothing yet, so that the nodes of a cluster can be launched together and awaited afterwards. */
    public Coordinator(Lab lab, String... options) throws IOException {
        this(lab, Host.LOOPBACK, options);
    }

    public Coordinator(Lab lab, Host host, String... options) throws IOException {
        this.host = host;
        this.lab = lab;
        this.options = List.of(options);
        port = Ports.free();
        dataDirectory = lab.directory().resolve("data-" + port);
    }

    public static Coordinator start(Lab lab) throws IOException {
        return new Coordinator(lab).launch().awaitReady();
    }

    public Coordinator with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    public Coordinator withDefaultRedialWait() {
        environment.remove("FLEETPOINT_REDIAL_WAIT");
        return this;
    }

    /** The build that its next launch runs. */
    public Coordinator from(Path cliJar) {
        jar = cliJar;
        return this;
    }

    public Coordinator launch() throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("server", "--listen", host.address() + ":" + port, "--data-dir", dataDirectory.toString()));
        arguments.addAll(options);
        process = lab.start(
                "server",
                environment,
                Stream.concat(host.prefix().stream(), Jdk.CURRENT.runJar(jar, arguments).stream())
                        .toList());
        // The old client's pooled connections died with the old process.
        rest = new Rest(url());
        return this;
    }

    public Coordinator awaitReady() {
        process.awaitOutput("Fleetpoint is listening on " + url());
        until("the coordinator is ready", () -> rest.get("/readyz").status() == 200);
        return this;
    }

    /** Kills it and deletes its data directory. */
    public void wipe() throws IOException {
        process.kill();
        assertThat(dataDirectory).isDirectory();
        try (Stream<Path> files = Files.walk(dataDirectory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** Starts a client command that talks to this coordinator. */
    public Child cli(String... arguments) throws IOException {
        return lab.fleetpoint(Map.of("FLEETPOINT_COORDINATOR", url()), List.of(arguments));
    }

    /** Starts {@code fleetpoint pause} on every gate of one app, around a shell script. */
    public Child pause(String app, String script, String... pauseOptions) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("pause", "-l", "app=" + app, "--gate", "*"));
        arguments.addAll(List.of(pauseOptions));
        arguments.addAll(List.of("--", "sh", "-c", script));
        return cli(arguments.toArray(String[]::new));
    }

    public Rest rest() {
        return rest;
    }

    public Child process() {
        return process;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://" + host.address() + ":" + port;
    }

    public Host host() {
        return host;
    }

    public Path dataDirectory() {
        return dataDirectory;
    }
}
