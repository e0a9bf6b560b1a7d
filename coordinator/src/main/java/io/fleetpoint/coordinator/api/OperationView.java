package io.fleetpoint.coordinator.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operation. Times are ISO-8601.
 *
 * @param name a pause's name
 * @param verdict set once a pause has ended
 * @param requests how many requests it stands for
 * @param waited how much work waited at the gates of its stop; like {@code refused}, 0 until it has ended
 * @param agents empty while it is queued, in lists and events, and once its report is gone
 * @param agentsWarning why an ended operation's agents are missing, or may not last
 */
public record OperationView(
        String id,
        String type,
        OperationState state,
        String selector,
        String mode,
        String priority,
        List<String> gates,
        Map<String, String> params,
        @Nullable String name,
        @Nullable String within,
        String createdAt,
        @Nullable String endedAt,
        String requestedBy,
        @Nullable String reason,
        @Nullable String error,
        @Nullable Verdict verdict,
        int requests,
        @Nullable String safepointId,
        @Nullable Timings timings,
        long waited,
        long refused,
        List<AgentState> agents,
        @Nullable String agentsWarning) {

    /**
     * {@code state} is an outcome, a verdict, or a step on the way to one. {@code progress} is for people, and is only
     * given while a task runs or uploads.
     */
    public record AgentState(
            String name, String state, @Nullable String progress) {
        public AgentState(String name, String state) {
            this(name, state, null);
        }
    }

    public boolean ended() {
        return endedAt != null;
    }

    public OperationView withAgents(List<AgentState> states) {
        return withAgents(states, null);
    }

    public OperationView withAgents(List<AgentState> states, @Nullable String warning) {
        return new OperationView(
                id,
                type,
                state,
                selector,
                mode,
                priority,
                gates,
                params,
                name,
                within,
                createdAt,
                endedAt,
                requestedBy,
                reason,
                error,
                verdict,
                requests,
                safepointId,
                timings,
                waited,
                refused,
                states,
                warning);
    }
}
