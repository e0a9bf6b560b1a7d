package io.fleetpoint.cli.demo;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.client.Credentials;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Printer;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.shell.Span;
import io.fleetpoint.cli.view.Words;
import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.proto.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Start a small bank of worker JVMs, pause it and dump its threads.",
            "It uses free loopback ports and a temporary folder, and leaves nothing behind."
        },
        footer = {"%nExamples:", "  fleetpoint demo", "  fleetpoint demo --keep"})
public final class DemoCommand implements Callable<Integer> {
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(60);

    private final Shell shell;
    private final Class<?> mainClass;
    private final Printer out;
    private final StoppableWait waits = new StoppableWait();

    @Option(names = "--keep", description = "Leave the bank running until Ctrl-C, to try the other commands on it.")
    boolean keep;

    /** The demo starts its workers by running {@code mainClass} in new JVMs. */
    public DemoCommand(Shell shell, Class<?> mainClass) {
        this.mainClass = mainClass;
        this.shell = shell;
        this.out = shell.out();
    }

    @Override
    public Integer call() throws InterruptedException {
        shell.signals().divert(signal -> waits.stop());
        long startNanos = System.nanoTime();
        try (Bank bank = new Bank()) {
            Coordinators coordinators = open(bank);
            Audit audit = new Audit(shell, coordinators, bank.accountFiles(), waits);
            audit.whileRunning();
            audit.insidePauses();
            audit.dumpThreads();
            if (keep) {
                suggest(bank, coordinators.urls());
                waits.awaitStop();
            }
        } catch (IOException e) {
            throw new Failure("the demo cannot use its temporary folder or start its workers: " + e);
        } catch (Failure failure) {
            // Ctrl-C reaches the workers too, and what their end caused is not worth reporting.
            waits.rest(0);
            throw failure;
        }
        out.line();
        out.line(
                keep
                        ? "Stopped and cleaned up."
                        : "Done in " + Words.nanos(System.nanoTime() - startNanos)
                                + ", and cleaned up. To try the commands yourself: fleetpoint demo --keep");
        return Exit.OK;
    }

    private Coordinators open(Bank bank) throws IOException, InterruptedException {
        out.line(Span.bold("A bank of " + Bank.BRANCHES.size() + " JVMs"));
        out.line();
        out.line("   Each branch keeps its accounts in its own files; together they hold " + Audit.money(Bank.TOTAL)
                + ".");
        out.line("   A transfer debits one branch, and " + Branch.TRANSIT_MILLIS + " ms later a call credits another.");
        out.line();
        String url = bank.startCoordinator();
        out.line(Span.dim("   coordinator  "), Span.plain(url));
        waits.rest(0);
        bank.startBranches(url, mainClass);
        Coordinators coordinators = Coordinators.reach(url, Credentials.NONE);
        long startNanos = System.nanoTime();
        while (ready(coordinators) < Bank.BRANCHES.size()
                || bank.accountFiles().ports().size() < Bank.BRANCHES.size()) {
            bank.requireBranchesAlive();
            if (System.nanoTime() - startNanos > JOIN_TIMEOUT.toNanos()) {
                throw new Failure("the workers did not join within " + Durations.format(JOIN_TIMEOUT));
            }
            waits.rest(100);
        }
        out.line(
                Span.dim("   branches     "),
                Span.plain(Bank.BRANCHES.stream()
                        .map(branch -> branch + " (pid " + bank.pid(branch) + ")")
                        .collect(Collectors.joining(", "))));
        return coordinators;
    }

    private static long ready(Coordinators coordinators) {
        return coordinators.send(Call.get("agents")).as(AgentList.class).agents().stream()
                .filter(agent -> !agent.gates().isEmpty())
                .count();
    }

    private void suggest(Bank bank, String url) {
        String accounts = "'" + bank.accountFiles().root().toString().replace("'", "'\\''") + "'/*/account-*";
        String pause = "-l " + Bank.SELECTOR + " --gate " + Branch.GATE;
        out.line();
        out.line(Span.bold("The bank runs until Ctrl-C. Its console is at " + url + "/; in another terminal, try:"));
        out.line();
        List.of(
                        "export FLEETPOINT_COORDINATOR=" + url,
                        "fleetpoint agents",
                        "fleetpoint pause " + pause + " -- awk '{ sum += $1 } END { print sum }' " + accounts,
                        "fleetpoint run force-safepoint " + pause,
                        "fleetpoint thread-dump -l " + Bank.SELECTOR,
                        "fleetpoint ops",
                        "curl " + url + "/metrics",
                        "tail -f " + bank.log("coordinator"))
                .forEach(command -> out.line("   " + command));
    }
}
