package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.cli.view.FleetViews;
import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.proto.Text;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "List the agents, with their labels and gates.",
        footer = {"%nExamples:", "  fleetpoint agents", "  fleetpoint agents -l 'app=billing,zone in (a,b)' -o json"})
public final class AgentsCommand extends ClientCommand {
    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Only the agents whose labels match.")
    @Nullable
    String selector;

    public AgentsCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        show(connect().send(Call.get("agents").query("selector", selector)), AgentList.class, list -> {
            if (list.agents().isEmpty()) {
                shell.note(selector == null ? "no agent has joined" : "no agent matches " + Text.quote(selector));
            } else {
                FleetViews.agents(shell.out(), list.agents(), Instant.now());
            }
        });
        return Exit.OK;
    }
}
