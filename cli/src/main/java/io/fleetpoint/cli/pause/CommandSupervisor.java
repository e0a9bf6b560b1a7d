package io.fleetpoint.cli.pause;

import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.Words;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches a running command against its hold: tells the user when the hold fails and, if asked to, ends the command. */
final class CommandSupervisor {
    private static final long TICK_MILLIS = 10;
    private static final long LONGEST_NOTICE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long the hold is kept for the descendants of a signalled command that has itself ended. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Shell shell;
    private final HeldPause hold;
    private final LeaseRenewer renewer;
    private final OnBroken onBroken;
    private final Process command;
    private final ProcessTree tree;

    /** How long before the end of the promised time TERM is sent. KILL follows after half of it. */
    private final long noticeNanos;

    private final ExecutorService messages = Executors.newSingleThreadExecutor();

    private boolean toldBroken;
    private boolean toldLapsed;
    private boolean signalled;
    private @Nullable Long killAtNanos;

    CommandSupervisor(Shell shell, HeldPause hold, LeaseRenewer renewer, OnBroken onBroken, Process command) {
        this.shell = shell;
        this.hold = hold;
        this.renewer = renewer;
        this.onBroken = onBroken;
        this.command = command;
        this.tree = new ProcessTree(command);
        this.noticeNanos = Math.min(LONGEST_NOTICE_NANOS, hold.promisedTime().spanNanos() / 4);
    }

    /** Returns the command's exit status once it has ended. */
    int await(Queue<String> signals) throws InterruptedException {
        while (!command.waitFor(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
            tick(signals);
        }
        long endedNanos = System.nanoTime();
        while ((signalled || endedCommand()) && tree.anyRuns() && System.nanoTime() - endedNanos < LINGER_NANOS) {
            tick(signals);
            Thread.sleep(TICK_MILLIS);
        }
        messages.shutdown();
        messages.awaitTermination(1, TimeUnit.SECONDS);
        return command.exitValue();
    }

    /** Whether the command was told to end because its hold was failing. */
    boolean endedCommand() {
        return killAtNanos != null;
    }

    private void tick(Queue<String> signals) {
        String broken = renewer.broken();
        if (onBroken == OnBroken.TERM) {
            enforce(broken != null);
        }
        String signal = signals.poll();
        if (signal != null) {
            signalled = true;
            tree.forward(signal);
            tell(shell::note, "passed SIG" + signal + " to the command; holding until it has ended");
        }
        String consequence = onBroken == OnBroken.TERM ? "; ending the command" : "; the command runs on";
        if (broken != null && !toldBroken) {
            toldBroken = true;
            tell(shell::complain, "the hold is broken: " + broken + consequence);
        }
        if (!toldBroken && !toldLapsed && !hold.promised()) {
            toldLapsed = true;
            tell(
                    shell::complain,
                    "the promised time ran out, so the hold is unconfirmed and work may have resumed: " + lastFailure()
                            + consequence);
        }
    }

    private void enforce(boolean broken) {
        long nowNanos = System.nanoTime();
        if (killAtNanos != null) {
            if (nowNanos - killAtNanos >= 0) {
                tree.kill();
            } else {
                tree.findNewProcesses();
            }
            return;
        }
        long leftNanos = hold.promisedTime().leftNanos(nowNanos);
        if (broken || leftNanos <= noticeNanos) {
            killAtNanos = nowNanos + Math.min(noticeNanos, leftNanos) / 2;
            tree.terminate();
            if (!broken) {
                tell(
                        shell::complain,
                        "ending the command, since the promised time runs out in " + Words.nanos(leftNanos) + ": "
                                + lastFailure());
            }
        }
    }

    /** On another thread, since a full pipe on standard error must not delay a signal. */
    private void tell(Consumer<String> manner, String message) {
        messages.execute(() -> manner.accept(message));
    }

    private String lastFailure() {
        return Objects.requireNonNullElse(renewer.lastFailure(), "no renewal has extended it");
    }
}
