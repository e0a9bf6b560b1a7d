package io.fleetpoint.coordinator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to {@code GET /v1/pauses}. */
public record PauseList(List<Open> pauses) {
    /** {@code leftMillis} is what is left of the last promise; null if this leader has made none. */
    public record Open(
            OperationView operation,
            int participants,
            @Nullable Long leftMillis) {}
}
