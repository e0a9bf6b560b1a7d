package io.fleetpoint.agent.internal.protocol;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a body came to.
 *
 * @param facts a few small values: texts, whole numbers and flags
 * @param afterwards runs once the outcome is on its way to the leader
 */
public record Result(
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

    public Result(Outcome outcome, String message, Map<String, Object> facts, @Nullable Payload payload) {
        this(outcome, message, facts, payload, Optional.empty());
    }

    public static Result succeeded(@Nullable Payload payload) {
        return new Result(Outcome.SUCCEEDED, "", Map.of(), payload);
    }

    public static Result failed(String message) {
        return new Result(Outcome.FAILED, message, Map.of(), null);
    }
}
