package io.fleetpoint.coordinator.core.model;

import io.fleetpoint.coordinator.api.OperationState;
import io.fleetpoint.coordinator.api.Outcome;
import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.ConclusionOrBuilder;
import io.fleetpoint.coordinator.log.Operation;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Maps the log's spelling of states, verdicts and outcomes to their types and back. The log stores the last two as text. */
public final class LogValues {
    private LogValues() {}

    public static OperationState stateOf(Operation operation) {
        return OperationState.valueOf(operation.getStatus().name());
    }

    /** Null unless it is a pause's conclusion. */
    public static @Nullable Verdict verdictOf(ConclusionOrBuilder conclusion) {
        return conclusion.getVerdict().isEmpty() ? null : Verdict.valueOf(constantName(conclusion.getVerdict()));
    }

    public static Conclusion.Builder withVerdict(Conclusion.Builder conclusion, Verdict verdict) {
        return conclusion.setVerdict(verdict.toString());
    }

    public static Outcome outcomeOf(AgentOutcome outcome) {
        return Outcome.valueOf(constantName(outcome.getState()));
    }

    public static AgentOutcome.Builder withOutcome(AgentOutcome.Builder agent, Outcome outcome) {
        return agent.setState(outcome.toString());
    }

    private static String constantName(String word) {
        return word.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}
