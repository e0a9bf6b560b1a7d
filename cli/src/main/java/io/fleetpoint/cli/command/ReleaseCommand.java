package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Answer;
import io.fleetpoint.cli.pause.Hold;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.PauseViews;
import io.fleetpoint.coordinator.api.Receipt;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "End a pause and print its receipt.",
            "Exits with 0 if the hold was intact, else 76. It is safe to repeat."
        },
        footer = {"%nExample:", "  fleetpoint release nightly"})
public final class ReleaseCommand extends ClientCommand {
    @Parameters(paramLabel = "ID|NAME", description = "The pause.")
    String pause = "";

    public ReleaseCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        try {
            Answer answer = connect().send(Hold.releaseOf(pause));
            show(answer, Receipt.class, receipt -> PauseViews.receipt(shell.out(), receipt, ""));
            return "intact".equals(answer.as(Receipt.class).verdict()) ? Exit.OK : Exit.NOT_INTACT;
        } catch (Failure failure) {
            throw failure.as(Exit.NOT_INTACT);
        }
    }
}
