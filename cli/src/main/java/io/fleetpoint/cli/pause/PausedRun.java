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
public final class PausedRun {
    private final Shell shell;
    private final List<String> command;
    private final OnBroken onBroken;
    private final Receipts receipts;
    private final Queue<String> signals = new ConcurrentLinkedQueue<>();
    private boolean holding;

    public PausedRun(Shell shell, List<String> command, OnBroken onBroken, Receipts receipts) {
        this.shell = shell;
        this.command = command;
        this.onBroken = onBroken;
        this.receipts = receipts;
    }

    public int run(Supplier<Coordinators> connect, Acquisition acquisition) throws InterruptedException {
        shell.signals().divert(this::onSignal);
        ProcessBuilder launch = new ProcessBuilder(command).inheritIO();
        Hold hold;
        try {
            hold = acquisition.begin(connect);
            synchronized (this) {
                holding = true;
            }
            if (!receipts.json()) {
                shell.note(hold.describe());
            }
            launch.environment().put("FLEETPOINT_PAUSE_ID", hold.id());
            launch.environment().put("FLEETPOINT_COORDINATOR", hold.coordinatorUrls());
            // Last of all, so that nothing that can block comes between this check and the command's start.
            acquisition.confirm(hold);
        } catch (Acquisition.NoHold refused) {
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

    private int supervise(Hold hold, Process process) throws InterruptedException {
        Watch watch;
        int commandExit;
        String broken;
        try (LeaseKeeper keeper = new LeaseKeeper(hold)) {
            keeper.start();
            watch = new Watch(shell, hold, keeper, onBroken, process);
            commandExit = watch.await(signals);
            broken = keeper.broken();
        }
        Receipt receipt = hold.release();
        if (broken != null && receipt.verdict() == Verdict.INTACT) {
            receipt = receipt.asBroken(broken);
        }
        boolean saved = receipts.ended(receipt, commandExit);
        if (receipt.verdict() != Verdict.INTACT || watch.endedCommand()) {
            if (!receipts.json()) {
                shell.complain((watch.endedCommand()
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
