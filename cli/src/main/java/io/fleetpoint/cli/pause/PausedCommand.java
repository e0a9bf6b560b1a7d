package io.fleetpoint.cli.pause;

import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** {@code pause -- COMMAND}: holds, runs the command, releases, and turns what happened into an exit status. */
public final class PausedCommand {
    private final Shell shell;
    private final List<String> command;
    private final OnBroken onBroken;
    private final ReceiptReporter receipts;
    private final Queue<String> signals = new ConcurrentLinkedQueue<>();
    private boolean holding;

    public PausedCommand(Shell shell, List<String> command, OnBroken onBroken, ReceiptReporter receipts) {
        this.shell = shell;
        this.command = command;
        this.onBroken = onBroken;
        this.receipts = receipts;
    }

    public int run(Supplier<Coordinators> connect, PauseAcquirer acquirer) throws InterruptedException {
        shell.signals().divert(this::onSignal);
        ProcessBuilder launch = new ProcessBuilder(command).inheritIO();
        HeldPause hold;
        try {
            hold = acquirer.begin(connect);
            synchronized (this) {
                holding = true;
            }
            if (!receipts.json()) {
                shell.note(hold.describe());
            }
            launch.environment().put("FLEETPOINT_PAUSE_ID", hold.id());
            launch.environment().put("FLEETPOINT_COORDINATOR", hold.coordinatorUrls());
            // Last of all, so that nothing that can block comes between this check and the command's start.
            acquirer.confirm(hold);
        } catch (PauseAcquirer.NoHold refused) {
            return receipts.noHold(refused.problem());
        }
        if (!signals.isEmpty()) {
            hold.release();
            return receipts.noHold(stoppedBy(signals.remove()));
        }
        Process process;
        try {
            process = launch.start();
        } catch (IOException e) {
            Receipt receipt = hold.release();
            String why = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
            shell.complain("cannot run " + Text.quote(command.get(0)) + ": "
                    + why.replaceFirst("^.*error[=:] ?\\d+,? ", "").strip());
            receipts.ended(receipt, Exit.CANNOT_RUN);
            return Exit.CANNOT_RUN;
        }
        return supervise(hold, process);
    }

    private int supervise(HeldPause hold, Process process) throws InterruptedException {
        CommandSupervisor supervisor;
        int commandExit;
        String broken;
        try (LeaseRenewer renewer = new LeaseRenewer(hold)) {
            renewer.start();
            supervisor = new CommandSupervisor(shell, hold, renewer, onBroken, process);
            commandExit = supervisor.await(signals);
            broken = renewer.broken();
        }
        Receipt receipt = hold.release();
        if (broken != null && receipt.verdict() == Verdict.INTACT) {
            receipt = receipt.asBroken(broken);
        }
        boolean saved = receipts.ended(receipt, commandExit);
        if (receipt.verdict() != Verdict.INTACT || supervisor.endedCommand()) {
            if (!receipts.json()) {
                shell.complain((supervisor.endedCommand()
                                ? "the command was ended, and exited with "
                                : "the hold was not intact; the command exited with ")
                        + commandExit);
            }
            return Exit.NOT_INTACT;
        }
        if (commandExit != Exit.OK) {
            return commandExit;
        }
        return receipt.resumeFailed() ? Exit.RESUME_FAILED : saved ? Exit.OK : Exit.FAILED;
    }

    /** Before the hold there is nothing to release: the coordinator aborts a pause whose caller has gone. */
    private synchronized void onSignal(String signal) {
        if (!holding) {
            Runtime.getRuntime().halt(receipts.noHold(stoppedBy(signal)));
        }
        signals.add(signal);
    }

    private static Problem stoppedBy(String signal) {
        return Problem.of(409, "stopped by SIG" + signal + " before the command started");
    }
}
