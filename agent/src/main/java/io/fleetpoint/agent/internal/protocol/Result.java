package io.fleetpoint.agent.internal.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a body came to.
 *
 * @param facts a few small values: texts, whole numbers and flags
 */
public record Result(
        Outcome outcome,
        String message,
        Map<String, Object> facts,
        @Nullable Payload payload) {
    public enum Outcome {
        SUCCEEDED,
        FAILED,
        /** There was no need to run it. */
        SKIPPED
    }

    public static Result succeeded(@Nullable Payload payload) {
        return new Result(Outcome.SUCCEEDED, "", Map.of(), payload);
    }

    public static Result failed(String message) {
        return new Result(Outcome.FAILED, message, Map.of(), null);
    }
}
