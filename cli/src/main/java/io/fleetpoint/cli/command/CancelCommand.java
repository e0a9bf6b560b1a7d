package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Cancel an operation.",
            "Cancelling a pause ends its hold at once, and its receipt is not intact."
        },
        footer = {"%nExample:", "  fleetpoint cancel 42"})
public final class CancelCommand extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The operation.")
    String id = "";

    public CancelCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        showOperation(connect().send(Call.delete("operations", id).taking(Duration.ofSeconds(10))));
        return Exit.OK;
    }
}
