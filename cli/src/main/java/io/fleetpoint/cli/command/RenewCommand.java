package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Json;
import io.fleetpoint.cli.pause.HeldPause;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {"Extend a detached pause by its lease.", "Exits with 0 if it is held, else 76."},
        footer = {"%nExample:", "  fleetpoint renew nightly"})
public final class RenewCommand extends ClientCommand {
    @Parameters(paramLabel = "ID|NAME", description = "The pause.")
    String pause = "";

    public RenewCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        try {
            HeldPause hold = HeldPause.renewed(connect(), pause);
            if (json()) {
                shell.out().stream().println(Json.pretty(hold.view()));
            } else {
                shell.out().line(hold.describe());
            }
            return Exit.OK;
        } catch (Failure failure) {
            throw failure.as(Exit.NOT_INTACT);
        }
    }
}
