package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.OutputFile;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.OperationViews;
import io.fleetpoint.cli.view.PauseViews;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Report;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print or save the result of an ended operation.",
        footer = {
            "%nExamples:",
            "  fleetpoint result 42",
            "  fleetpoint result 42 --agent billing-1 --format jstack --file billing-1.txt"
        })
public final class ResultCommand extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The operation.")
    String id = "";

    @Option(names = "--agent", paramLabel = "NAME", description = "Only this agent's part.")
    @Nullable
    String agent;

    @Option(names = "--format", paramLabel = "FORMAT", description = "json; for a thread dump also text or jstack.")
    @Nullable
    String format;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "Save it here. The file is replaced only by a whole result.")
    @Nullable
    Path file;

    public ResultCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        String chosen = format(format);
        OutputFile target = file == null ? null : OutputFile.checked("--file", file);
        Coordinators coordinators = connect();
        String type = coordinators
                .send(Call.get("operations", id))
                .as(OperationView.class)
                .type();
        boolean dump = type.equals("thread-dump");
        Call result = Call.get("operations", id, "result")
                .query("format", chosen == null && dump ? "text" : chosen)
                .query("agent", agent)
                .taking(Duration.ofSeconds(30));
        if (target != null) {
            target.replace(out -> coordinators.stream(result, body -> body.transferTo(out)));
            shell.note("saved the result of operation " + id + " in " + file);
        } else if (dump || chosen != null) {
            coordinators.stream(result, standardOutput());
        } else if (type.equals("pause")) {
            PauseViews.receipt(shell.out(), coordinators.send(result).as(Receipt.class), "");
        } else {
            OperationViews.report(shell.out(), coordinators.send(result).as(Report.class));
        }
        return Exit.OK;
    }
}
