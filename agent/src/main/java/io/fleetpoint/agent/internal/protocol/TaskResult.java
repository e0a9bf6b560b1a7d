package io.fleetpoint.agent.internal.protocol;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an operation's handler returns.
 *
 * @param facts a few small values: texts, whole numbers and flags
 * @param afterwards runs once the outcome is on its way to the leader
 */
public record TaskResult(
        Outcome outcome,
        String message,
        Map<String, Object> facts,
        @Nullable Payload payload,
        Optional<Runnable> afterwards) {

    public enum Outcome {
        SUCCEEDED,
        FAILED,
        /** There was no need to run it. */
        SKIPPED
    }

    public TaskResult(Outcome outcome, String message, Map<String, Object> facts, @Nullable Payload payload) {
        this(outcome, message, facts, payload, Optional.empty());
    }

    public static TaskResult succeeded(@Nullable Payload payload) {
        return new TaskResult(Outcome.SUCCEEDED, "", Map.of(), payload);
    }

    public static TaskResult failed(String message) {
        return new TaskResult(Outcome.FAILED, message, Map.of(), null);
    }
}
