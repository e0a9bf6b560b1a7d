package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.FleetViews;
import io.fleetpoint.coordinator.api.ClusterView;
import picocli.CommandLine.Command;

@Command(
        description = "Show the coordinators and their leader.",
        footer = {"%nExample:", "  fleetpoint cluster --coordinator http://127.0.0.1:7420"})
public final class ClusterCommand extends ClientCommand {
    public ClusterCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        show(
                connect().send(Call.get("cluster")),
                ClusterView.class,
                cluster -> FleetViews.cluster(shell.out(), cluster));
        return Exit.OK;
    }
}
