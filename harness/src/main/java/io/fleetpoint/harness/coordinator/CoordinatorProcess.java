package io.fleetpoint.harness.coordinator;

import io.fleetpoint.system.support.TestFiles;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.ChildProcess;

import static io.fleetpoint.harness.Await.until;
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
public final class CoordinatorProcess {
    private final TestWorkspace workspace;
    private final NetworkLocation host;
    private final int port;
    private final Path dataDirectory;
    private final List<String> options;

    /** No agent of an earlier cluster is on its way to a test's new one. */
    private final Map<String, String> environment = new HashMap<>(Map.of("FLEETPOINT_REDIAL_WAIT", "0s"));

    private Path jar = TestFiles.CLI_JAR;
    private ChildProcess process;
    private RestClient rest;

    /** Starts nothing yet, so that the nodes of a cluster can be launched together and awaited afterwards. */
    public CoordinatorProcess(TestWorkspace workspace, String... options) throws IOException {
        this(workspace, NetworkLocation.LOOPBACK, options);
    }

    public CoordinatorProcess(TestWorkspace workspace, NetworkLocation host, String... options) throws IOException {
        this.host = host;
        this.workspace = workspace;
        this.options = List.of(options);
        port = Ports.free();
        dataDirectory = workspace.directory().resolve("data-" + port);
    }

    public static CoordinatorProcess start(TestWorkspace workspace) throws IOException {
        return new CoordinatorProcess(workspace).launch().awaitReady();
    }

    public CoordinatorProcess with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    public CoordinatorProcess withDefaultRedialWait() {
        environment.remove("FLEETPOINT_REDIAL_WAIT");
        return this;
    }

    /** The build that its next launch runs. */
    public CoordinatorProcess from(Path cliJar) {
        jar = cliJar;
        return this;
    }

    public CoordinatorProcess launch() throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("server", "--listen", host.address() + ":" + port, "--data-dir", dataDirectory.toString()));
        arguments.addAll(options);
        process = workspace.start(
                "server",
                environment,
                Stream.concat(host.prefix().stream(), Jdk.CURRENT.runJar(jar, arguments).stream())
                        .toList());
        // The old client's pooled connections died with the old process.
        rest = new RestClient(url());
        return this;
    }

    public CoordinatorProcess awaitReady() {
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
    public ChildProcess cli(String... arguments) throws IOException {
        return workspace.fleetpoint(Map.of("FLEETPOINT_COORDINATOR", url()), List.of(arguments));
    }

    /** Starts {@code fleetpoint pause} on every gate of one app, around a shell script. */
    public ChildProcess pause(String app, String script, String... pauseOptions) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("pause", "-l", "app=" + app, "--gate", "*"));
        arguments.addAll(List.of(pauseOptions));
        arguments.addAll(List.of("--", "sh", "-c", script));
        return cli(arguments.toArray(String[]::new));
    }

    public RestClient rest() {
        return rest;
    }

    public ChildProcess process() {
        return process;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://" + host.address() + ":" + port;
    }

    public NetworkLocation host() {
        return host;
    }

    public Path dataDirectory() {
        return dataDirectory;
    }
}
