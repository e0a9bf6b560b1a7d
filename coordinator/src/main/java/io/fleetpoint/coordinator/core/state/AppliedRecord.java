package io.fleetpoint.coordinator.core.state;

import io.fleetpoint.coordinator.api.Change;
import io.fleetpoint.coordinator.api.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What applying one record did.
 *
 * @param retired operations that it pushed out of the history
 * @param operationId the operation that a submitted request became, or whose receipt answers a release; or 0
 * @param refusal why there is none
 */
public record AppliedRecord(
        long position,
        List<Change> changes,
        List<Long> retired,
        long operationId,
        @Nullable Problem refusal) {}
