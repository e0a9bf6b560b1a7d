package io.fleetpoint.cli.demo;

import io.fleetpoint.cli.client.Answer;
import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.pause.HeldPause;
import io.fleetpoint.cli.pause.PauseAcquirer;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Printer;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.shell.Span;
import io.fleetpoint.cli.view.PauseViews;
import io.fleetpoint.cli.view.Table;
import io.fleetpoint.cli.view.Words;
import io.fleetpoint.coordinator.api.PauseRequest;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The demo's three acts. Every figure comes from the bank's files or from the coordinator. */
final class Audit {
    private static final int UNPAUSED_SUMS = 200;
    private static final int UNPAUSED_SHOWN = 4;
    private static final int PAUSES = 8;
    private static final String INDENT = "   ";

    private final Shell shell;
    private final Printer out;
    private final Coordinators coordinators;
    private final AccountFiles accountFiles;
    private final StoppableWait waits;

    Audit(Shell shell, Coordinators coordinators, AccountFiles accountFiles, StoppableWait waits) {
        this.shell = shell;
        this.out = shell.out();
        this.coordinators = coordinators;
        this.accountFiles = accountFiles;
        this.waits = waits;
    }

    void whileRunning() throws IOException, InterruptedException {
        heading("1. Add up the files while the bank runs");
        Table table = sums("READ");
        int wrong = 0;
        for (int read = 1; read <= UNPAUSED_SUMS; read++) {
            List<Long> totals = accountFiles.totals(Bank.BRANCHES);
            wrong += sum(totals) == Bank.TOTAL ? 0 : 1;
            if (read % (UNPAUSED_SUMS / UNPAUSED_SHOWN) == 0) {
                table.row(row(read, totals).toArray());
            }
            waits.rest(5);
        }
        table.print(out, INDENT);
        out.line();
        String finding = wrong + " of " + UNPAUSED_SUMS + " sums were wrong";
        out.line(
                Span.plain(INDENT),
                wrong == 0 ? Span.plain(finding) : Span.bad(finding),
                Span.plain(wrong == 0 ? "." : ": money was on its way between two branches."));
    }

    /** Throws a {@link Failure} unless every sum was right and every hold intact. */
    void insidePauses() throws IOException, InterruptedException {
        heading("2. Add them up inside a pause");
        command("fleetpoint pause -l " + Bank.SELECTOR + " --gate " + Branch.GATE + " -- COMMAND");
        Table table = sums("PAUSE", "HOLD", "STOPPED");
        List<Receipt> receipts = new ArrayList<>();
        int wrong = 0;
        for (int pause = 0; pause < PAUSES; pause++) {
            HeldPause hold = pause();
            List<Long> totals = accountFiles.totals(Bank.BRANCHES);
            Receipt receipt = hold.release();
            receipts.add(receipt);
            wrong += sum(totals) == Bank.TOTAL ? 0 : 1;
            List<Object> row = row(hold.id(), totals);
            row.add(Span.state(receipt.verdict()));
            row.add(Words.millis(
                    receipt.timings() == null ? null : receipt.timings().stoppedMillis()));
            table.row(row.toArray());
            waits.rest(100);
        }
        table.print(out, INDENT);
        out.line();
        if (wrong > 0) {
            throw new Failure(wrong + " of " + PAUSES + " sums were wrong inside a pause");
        }
        receipts.forEach(Audit::requireIntact);
        out.line(
                Span.plain(INDENT),
                Span.good("All " + PAUSES + " sums were right"),
                Span.plain(": each transfer under way finished, and new ones waited. The last receipt:"));
        out.line();
        PauseViews.receipt(out, receipts.get(PAUSES - 1), INDENT);
    }

    void dumpThreads() throws InterruptedException {
        heading("3. Dump the tellers of all " + Bank.BRANCHES.size() + " JVMs during a pause");
        command("fleetpoint thread-dump -l " + Bank.SELECTOR + " --thread teller");
        HeldPause hold = pause();
        waits.rest(50);
        Answer dump = coordinators.send(Call.post("thread-dumps")
                .query("selector", Bank.SELECTOR)
                .query("thread", "teller")
                .query("format", "text")
                .once()
                .taking(Duration.ofSeconds(10)));
        Receipt receipt = hold.release();
        dump.requireOk();
        dump.body().lines().forEach(line -> out.line(line.isEmpty() ? "" : INDENT + line));
        requireIntact(receipt);
    }

    private HeldPause pause() throws InterruptedException {
        PauseRequest request = new PauseRequest(
                Bank.SELECTOR,
                List.of(Branch.GATE),
                null,
                "5s",
                "30s",
                null,
                Map.of(Bank.SELECTOR, Bank.BRANCHES.size()),
                null,
                "demo audit");
        try {
            return new PauseAcquirer(shell, request, 1).acquire(() -> coordinators);
        } catch (PauseAcquirer.NoHold refused) {
            throw new Failure("no hold: " + refused.problem().detail());
        }
    }

    private static void requireIntact(Receipt receipt) {
        if (receipt.verdict() != Verdict.INTACT) {
            throw new Failure("pause " + receipt.id() + " was " + receipt.verdict() + ": " + receipt.detail());
        }
    }

    private void heading(String text) {
        out.line();
        out.line(Span.bold(text));
        out.line();
    }

    private void command(String text) {
        out.line(Span.dim(INDENT + "$ " + text));
        out.line();
    }

    private static Table sums(String first, String... more) {
        List<String> headings = new ArrayList<>(List.of(first));
        Bank.BRANCHES.forEach(branch -> headings.add(branch.toUpperCase(Locale.ROOT)));
        headings.add("SUM");
        headings.addAll(List.of(more));
        return new Table(headings.toArray(String[]::new));
    }

    private static List<Object> row(Object first, List<Long> totals) {
        List<Object> row = new ArrayList<>(List.of(first));
        totals.forEach(total -> row.add(money(total)));
        long off = sum(totals) - Bank.TOTAL;
        row.add(
                off == 0
                        ? Span.good(money(sum(totals)))
                        : Span.bad(money(sum(totals)) + String.format(Locale.ROOT, " (%+d)", off)));
        return row;
    }

    private static long sum(List<Long> totals) {
        return totals.stream().mapToLong(Long::longValue).sum();
    }

    static String money(long amount) {
        return String.format(Locale.ROOT, "%,d", amount);
    }
}
