package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.results.ResultStore;
import io.vertx.core.Future;
import java.util.Optional;

/** Finds the details of an ended operation. */
final class Reports {
    private final ResultStore store;

    Reports(ResultStore store) {
        this.store = store;
    }

    /** Empty if the operation has no report, or has it no longer. */
    Future<Optional<Report>> of(Call call, Reply.Found found) {
        Reply.Keeper keeper = found.report();
        if (keeper == null) {
            return Future.succeededFuture(Optional.empty());
        }
        return Future.fromCompletionStage(
                store.report(Long.parseLong(found.operation().id()), keeper.term()), call.context());
    }

    Future<OperationView> withAgents(Call call, Reply.Found found) {
        OperationView operation = found.operation();
        return of(call, found)
                .map(report ->
                        report.map(Report::states).map(operation::withAgents).orElse(operation));
    }

    Future<Receipt> receipt(Call call, Reply.Found found) {
        return of(call, found).map(report -> Receipt.of(found.operation(), report.orElse(Report.EMPTY)));
    }
}
