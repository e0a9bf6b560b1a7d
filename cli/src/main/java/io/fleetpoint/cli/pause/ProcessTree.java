package io.fleetpoint.cli.pause;

import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The command and the processes that it started. Used by one thread. */
final class ProcessTree {
    private final Process command;

    /**
     * Descendants are remembered from the first signal on, since one whose parent dies can no longer be found from the
     * command.
     */
    private final Set<ProcessHandle> processes = new LinkedHashSet<>();

    private boolean interrupted;

    ProcessTree(Process command) {
        this.command = command;
        processes.add(command.toHandle());
    }

    /** Passes on a signal that this process received. */
    void forward(String signal) {
        if (signal.equals("TERM")) {
            terminate();
            return;
        }
        // A terminal sends Ctrl-C to the command as well, and many programs take a second one as "abort now".
        boolean delivered = signal.equals("INT") && !interrupted && hasTerminal();
        interrupted |= signal.equals("INT");
        List<String> kill = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$0\" \"$@\"", signal));
        living().forEach(process -> kill.add(Long.toString(process.pid())));
        if (!delivered) {
            try {
                new ProcessBuilder(kill)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
            } catch (IOException noShell) {
                terminate();
            }
        }
    }

    void terminate() {
        living().forEach(ProcessHandle::destroy);
    }

    /** Those already known go first: looking for more takes time, and there may be little left. */
    void kill() {
        processes.forEach(ProcessHandle::destroyForcibly);
        living().forEach(ProcessHandle::destroyForcibly);
    }

    /** Looks for processes started since the last look. */
    void findNewProcesses() {
        processes.removeIf(process -> !runs(process));
        for (ProcessHandle process : List.copyOf(processes)) {
            if (process.parent().filter(processes::contains).isEmpty()) {
                process.descendants().forEach(processes::add);
            }
        }
    }

    /** Whether the command, or any process known to come from it, still runs. */
    boolean anyRuns() {
        return command.isAlive() || processes.stream().anyMatch(ProcessTree::runs);
    }

    private List<ProcessHandle> living() {
        findNewProcesses();
        return List.copyOf(processes);
    }

    /** An orphan that nobody has reaped counts as alive, but has no program any more. */
    private static boolean runs(ProcessHandle process) {
        ProcessHandle.Info info = process.info();
        return process.isAlive()
                && (info.command().isPresent() || info.commandLine().isPresent());
    }

    private static boolean hasTerminal() {
        try {
            new FileInputStream("/dev/tty").close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
