package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import picocli.CommandLine.Command;

@Command(
        description = {
            "Exit with 0 if a node knows a leader. It needs no token.",
            "Beside a server, it asks the node at FLEETPOINT_ADVERTISE."
        })
public final class HealthCommand extends ClientCommand {
    public HealthCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        urls = urls != null ? urls : shell.variable("FLEETPOINT_ADVERTISE").orElse(null);
        try {
            connect().attempt(Call.readiness()).requireOk();
        } catch (Coordinators.Unanswered e) {
            throw new Failure("not ready: " + e.getMessage());
        }
        shell.out().line(json() ? "{\"ready\": true}" : "ready");
        return Exit.OK;
    }
}
