package io.fleetpoint.coordinator.core.state;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Submitted;

/**
 * Holds a request to its token's selector where it refers to another operation. This happens as the record is
 * applied, since until then a name can come to stand for another pause.
 */
final class TokenScopes {
    private TokenScopes() {}

    static boolean sees(Submitted submitted, Operation operation) {
        return submitted.getScope().isEmpty()
                || Selector.parse(operation.getSpec().getSelector()).isWithin(Selector.parse(submitted.getScope()));
    }

    /** A second pause under the name would take it from the first one's callers, so that much must be told. */
    static void requireSharable(Submitted submitted, Operation openNamesake) {
        if (!sees(submitted, openNamesake)) {
            throw new ProblemException(409, "the name " + submitted.getSpec().getName() + " is in use; choose another");
        }
    }
}
