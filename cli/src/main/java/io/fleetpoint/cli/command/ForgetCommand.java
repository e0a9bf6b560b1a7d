package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.coordinator.api.AgentList;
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
        show(
                connect().send(Call.delete("agents", name)),
                AgentList.class,
                forgotten -> forgotten
                        .agents()
                        .forEach(agent ->
                                shell.out().line("Forgot " + agent.name() + " (instance " + agent.instanceId() + ")")));
        return Exit.OK;
    }
}
