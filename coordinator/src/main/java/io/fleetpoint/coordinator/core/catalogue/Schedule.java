package io.fleetpoint.coordinator.core.catalogue;

import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Spec;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An operation that the leader asks for once in each period. Periods are counted from the epoch, so all nodes agree on them. */
public record Schedule(long everyMillis, Spec spec) {
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration LONGEST = Duration.ofDays(365);

    /** Checks one entry of the server's {@code schedules}, or throws a {@link ProblemException}. */
    public static Schedule of(@Nullable String every, @Nullable OperationRequest operation) {
        if (every == null || operation == null) {
            throw new ProblemException(400, "a schedule needs both every and operation");
        }
        Fields.require(operation.within() == null, "a scheduled operation cannot run within a pause");
        // Merging keeps a schedule from piling up behind agents that stay busy.
        Spec spec = Specs.of(operation, "schedule").toBuilder().setMerges(true).build();
        return new Schedule(Fields.millis("every", every, SHORTEST, SHORTEST, LONGEST), spec);
    }
}
