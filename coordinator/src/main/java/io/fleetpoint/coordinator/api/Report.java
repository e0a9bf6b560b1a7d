package io.fleetpoint.coordinator.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What each agent did in an ended operation. It is too bulky for the log, so it is kept with the results.
 *
 * @param agents one entry for each agent, or for each part of an action with parts
 * @param accounts each participant's account of the stop, if there was one
 */
public record Report(
        List<AgentResult> agents,
        List<Receipt.AgentReceipt> accounts,
        List<Receipt.Ignored> ignored,
        List<StragglerView> stragglers) {

    public static final Report EMPTY = new Report(List.of(), List.of(), List.of(), List.of());

    /**
     * One run of a body.
     *
     * @param state succeeded, skipped, failed, not-run, or unknown if its outcome was not heard
     * @param payloadNode the node that stored its payload; null if there is none
     * @param lastSeenAt set when the outcome is unknown
     */
    public record AgentResult(
            String name,
            String instanceId,
            @Nullable Integer part,
            String state,
            @Nullable String message,
            Map<String, Object> facts,
            @Nullable String payloadNode,
            @Nullable String lastSeenAt) {}

    /** The operation's {@code agents}: each body's state or, where no body ran, each account's verdict. */
    public List<OperationView.AgentState> states() {
        return agents.isEmpty()
                ? accounts.stream()
                        .map(a -> new OperationView.AgentState(a.name(), a.verdict()))
                        .toList()
                : agents.stream()
                        .map(a -> new OperationView.AgentState(a.name(), a.state()))
                        .toList();
    }
}
