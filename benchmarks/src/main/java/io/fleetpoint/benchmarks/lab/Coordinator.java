package io.fleetpoint.benchmarks.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A coordinator as users run it: the real jar in a process of its own, with a fresh data directory. */
public final class Coordinator implements AutoCloseable {
    public static final Path JAR = Path.of(System.getProperty("fleetpoint.jar", "cli/target/fleetpoint.jar"));

    private final Path folder = Files.createTempDirectory("fleetpoint-benchmark");
    private final String address = "127.0.0.1:" + Ports.freePair();
    private final List<String> command = new ArrayList<>();
    private Process process;

    public Coordinator(List<String> jvmOptions, List<String> serverOptions) throws IOException {
        if (!Files.exists(JAR)) {
            throw new IOException(JAR + " is missing; build it, and run the benchmarks from the top of the checkout");
        }
        command.add(Jvm.tool("java"));
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-jar",
                JAR.toString(),
                "server",
                "--redial-wait",
                "0s",
                "--listen",
                address,
                "--data-dir",
                dataDirectory().toString()));
        command.addAll(serverOptions);
        process = launch();
    }

    /** One node that is ready for requests. */
    public static Coordinator single(String... jvmOptions) throws Exception {
        Coordinator node = new Coordinator(List.of(jvmOptions), List.of());
        node.awaitReady();
        return node;
    }

    private Process launch() throws IOException {
        return Jvm.start(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile())));
    }

    public void awaitReady() throws Exception {
        Rest.await("a leader", () -> {
            if (!process.isAlive()) {
                throw new IllegalStateException("the coordinator stopped: " + Files.readString(folder.resolve("log")));
            }
            return rest().get("/v1/agents").has("agents");
        });
    }

    public String url() {
        return "http://" + address;
    }

    public Rest rest() {
        return new Rest(url());
    }

    public Path dataDirectory() {
        return folder.resolve("data");
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    public void restart() throws IOException {
        kill();
        process = launch();
    }

    @Override
    public void close() throws IOException {
        kill();
        Jvm.delete(folder);
    }
}
