package io.fleetpoint.cli.command;

import io.fleetpoint.cli.client.Answer;
import io.fleetpoint.cli.client.Call;
import io.fleetpoint.cli.client.Coordinators;
import io.fleetpoint.cli.client.Json;
import io.fleetpoint.cli.shell.Exit;
import io.fleetpoint.cli.shell.Failure;
import io.fleetpoint.cli.shell.Shell;
import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.coordinator.api.AgentView;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Forget lost agents, so that pauses no longer wait for them.",
            "Make sure that they have stopped: a forgotten agent is outside every promise."
        },
        footer = {"%nExamples:", "  fleetpoint forget billing-3 billing-7", "  fleetpoint forget -l app=billing"})
public final class ForgetCommand extends ClientCommand {
    @Parameters(paramLabel = "NAME", description = "An agent's name.")
    List<String> names = new ArrayList<>();

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Every lost agent that matches; '*' is all.")
    @Nullable
    String selector;

    public ForgetCommand(Shell shell) {
        super(shell);
    }

    @Override
    public Integer call() {
        if (names.isEmpty() == (selector == null)) {
            throw Failure.usage("give the names of lost agents, or -l with a selector, but not both");
        }
        List<Call> calls = selector != null
                ? List.of(Call.delete("agents").query("selector", selector))
                : names.stream()
                        .distinct()
                        .map(name -> Call.delete("agents", name))
                        .toList();
        Coordinators coordinators = connect();
        List<AgentView> forgotten = new ArrayList<>();
        int status = Exit.OK;
        for (Call call : calls) {
            Answer answer = coordinators.send(call);
            if (answer.ok()) {
                forgotten.addAll(answer.as(AgentList.class).agents());
            } else if (calls.size() == 1) {
                throw answer.failure();
            } else {
                shell.complain(answer.failure().reason());
                status = Exit.FAILED;
            }
        }
        print(forgotten);
        return status;
    }

    private void print(List<AgentView> forgotten) {
        if (json()) {
            shell.out().stream().println(Json.pretty(new AgentList(forgotten, null)));
        } else if (forgotten.isEmpty()) {
            shell.out().line("No lost agent matches, so none was forgotten");
        } else {
            forgotten.forEach(
                    agent -> shell.out().line("Forgot " + agent.name() + " (instance " + agent.instanceId() + ")"));
        }
    }
}
