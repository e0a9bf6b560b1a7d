package io.fleetpoint.coordinator.core.leader;

import io.fleetpoint.coordinator.api.OperationPage;
import io.fleetpoint.coordinator.api.OperationState;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.core.model.LogValues;
import io.fleetpoint.coordinator.core.model.OperationViews;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.core.state.OperationQueue;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.proto.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Pages through the operations, newest first. A cursor is the id that the previous page ended on. */
final class OperationPages {
    private static final List<String> STATES =
            Arrays.stream(OperationState.values()).map(OperationState::toString).toList();

    /** A page ends early once its operations come to this much. */
    private static final long PAGE_BYTES = 4 << 20;

    private OperationPages() {}

    static OperationPage page(OperationQueue operations, Request.ListOperations query, Permissions permissions) {
        if (!query.state().isEmpty() && !STATES.contains(query.state())) {
            throw new ProblemException(
                    400, "state: " + Text.quote(query.state()) + " is not one of " + String.join(", ", STATES));
        }
        if (!query.cursor().matches("\\d{0,18}")) {
            throw new ProblemException(
                    400, "cursor: " + Text.quote(query.cursor()) + " is not the `next` of an earlier page");
        }
        String type =
                query.type().isEmpty() ? "" : Catalogue.named(query.type()).name();
        Iterator<Operation> matching =
                operations
                        .newestBefore(query.cursor().isEmpty() ? Long.MAX_VALUE : Long.parseLong(query.cursor()))
                        .stream()
                        .filter(operation ->
                                type.isEmpty() || operation.getSpec().getType().equals(type))
                        .filter(operation -> query.state().isEmpty()
                                || LogValues.stateOf(operation).toString().equals(query.state()))
                        .filter(operation ->
                                permissions.covers(operation.getSpec().getSelector()))
                        .iterator();
        List<OperationView> page = new ArrayList<>();
        for (long bytes = 0; page.size() < query.limit() && bytes < PAGE_BYTES && matching.hasNext(); ) {
            Operation operation = matching.next();
            bytes += HeapEstimate.of(operation.getSpec());
            page.add(OperationViews.of(operation));
        }
        return new OperationPage(
                page, matching.hasNext() ? page.get(page.size() - 1).id() : null);
    }
}
