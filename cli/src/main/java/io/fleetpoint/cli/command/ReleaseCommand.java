package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Answer;
import io.fleetpoint.cli.pause.HeldPause;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.PauseViews;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Verdict;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Release a hold and print its receipt. The gates open when every holder has released.",
            "Exits with 0 if the hold was intact, 77 if an onResume hook then failed, else 76.",
            "By id it is safe to repeat. By name, run it once for each pause that you asked for."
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
            Answer answer = connect()
                    .send(
                            pause.matches("\\d+")
                                    ? HeldPause.releaseOf(pause)
                                    : HeldPause.releaseOf(pause).once());
            show(answer, Receipt.class, receipt -> PauseViews.receipt(shell.out(), receipt, ""));
            Receipt receipt = answer.as(Receipt.class);
            if (receipt.verdict() != Verdict.INTACT) {
                return Exit.NOT_INTACT;
            }
            return receipt.resumeFailed() ? Exit.RESUME_FAILED : Exit.OK;
        } catch (Failure failure) {
            throw failure.as(Exit.NOT_INTACT);
        }
    }
}
