package io.fleetpoint.examples.lab;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process of a lab's, with both of its streams in one file. */
public final class Program implements AutoCloseable {
    private final String name;
    private final Path log;
    private final Process process;

    Program(String name, Path log, Map<String, String> environment, List<String> command) throws IOException {
        this.name = name;
        this.log = log;
        ProcessBuilder launch =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        // The user's own settings must not lead an example to a real fleet or database.
        launch.environment().keySet().removeIf(key -> key.matches("(FLEETPOINT_|PG|SPRING_).*|(?i:.*_proxy)"));
        launch.environment().putAll(environment);
        process = launch.directory(log.toFile().getParentFile()).start();
    }

    public String output() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    public String awaitSuccess() throws IOException, InterruptedException {
        boolean ended = process.waitFor(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        Lab.check(ended && process.exitValue() == 0, name + (ended ? " failed:\n" : " did not end:\n") + output());
        return output();
    }

    public int awaitExit() throws IOException, InterruptedException {
        Lab.check(process.waitFor(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS), name + " did not end:\n" + output());
        return process.exitValue();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** SIGTERM. Closing it is SIGKILL. */
    public void terminate() {
        process.destroy();
    }

    /** Waits for the condition, and fails with the program's output if it ends first. */
    public void await(String what, Callable<Boolean> condition) throws Exception {
        Lab.await(name + " " + what, () -> {
            if (!process.isAlive()) {
                throw new IllegalStateException(name + " has ended:\n" + output());
            }
            return condition.call();
        });
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
