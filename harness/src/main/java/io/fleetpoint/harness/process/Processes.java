package io.fleetpoint.harness.process;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Kills the children that are left when the test JVM ends, however it ends. A shutdown hook would miss
 * SIGKILL, so this is a shell that is told the live process ids and acts when its input closes.
 */
final class Processes {
    private static final String SCRIPT =
            "trap '' HUP INT TERM; while read -r line; do pids=$line; done; [ -z \"$pids\" ] || kill -9 $pids";
    private static final Set<Long> LIVE = new HashSet<>();
    private static final PrintStream SHELL = startShell();

    private Processes() {}

    static synchronized void watch(Process process) {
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
