package io.fleetpoint.harness.process;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Starts processes that are killed when this JVM ends, however it ends. A shutdown hook would miss SIGKILL, so a shell
 * is told the live process ids and acts when its input closes. {@link Workspace#start} is the usual way in.
 */
public final class Processes {
    private static final String SCRIPT =
            "trap '' HUP INT TERM; while read -r line; do pids=$line; done; [ -z \"$pids\" ] || kill -9 $pids";
    private static final Set<Long> LIVE = new HashSet<>();
    private static final PrintStream SHELL = startShell();

    private Processes() {}

    public static Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        watch(process);
        return process;
    }

    /** Runs it to its end, which must be a success, and returns its standard output. */
    public static String run(ProcessBuilder builder) throws IOException {
        Process process = start(builder);
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        int status = process.onExit().join().exitValue();
        if (status != 0) {
            throw new IOException(builder.command() + " exited with " + status + ": " + output);
        }
        return output;
    }

    private static synchronized void watch(Process process) {
        LIVE.add(process.pid());
        publish();
        var unused = process.onExit().thenRun(() -> forget(process));
    }

    private static synchronized void forget(Process process) {
        LIVE.remove(process.pid());
        publish();
    }

    private static void publish() {
        SHELL.println(LIVE.stream().map(String::valueOf).collect(Collectors.joining(" ")));
    }

    private static PrintStream startShell() {
        try {
            Process shell = new ProcessBuilder("sh", "-c", SCRIPT).start();
            return new PrintStream(shell.getOutputStream(), true, StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
