package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Json;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Forget a lost agent, so that pauses no longer wait for it.",
            "Make sure that it is dead: a forgotten agent is outside every promise."
        },
        footer = {"%nExample:", "  fleetpoint forget billing-3"})
public final class ForgetCommand extends ClientCommand {
    @Parameters(paramLabel = "NAME", description = "The agent's name.")
    String name = "";

    public ForgetCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        connect().send(Call.delete("agents", name)).requireOk();
        if (json()) {
            shell.out().stream().println(Json.pretty(Map.of("forgotten", name)));
        } else {
            shell.out().line("Forgot " + name);
        }
        return Exit.OK;
    }
}
