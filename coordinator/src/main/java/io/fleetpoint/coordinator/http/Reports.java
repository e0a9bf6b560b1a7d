package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Receipt;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.results.Finder;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds the details of an ended operation. */
final class Reports {
    private final Finder finder;

    Reports(Finder finder) {
        this.finder = finder;
    }

    /**
     * Empty if the operation has no report, or has it no longer. Fails with a 503 if it is on an absent node.
     * A caller who is told that payloads were collected can count on their replicas, so it waits for those.
     */
    Future<Optional<Report>> of(Call call, Reply.Found found) {
        Reply.Keeper keeper = found.report();
        if (keeper == null) {
            return Future.succeededFuture(Optional.empty());
        }
        return Future.fromCompletionStage(
                finder.report(Long.parseLong(found.operation().id()), keeper)
                        .thenCompose(
                                report -> report.filter(Reports::hasPayloads).isPresent()
                                        ? finder.replicated().thenApply(done -> report)
                                        : CompletableFuture.completedFuture(report)),
                call.context());
    }

    private static boolean hasPayloads(Report report) {
        return report.agents().stream().anyMatch(agent -> agent.payloadNode() != null);
    }

    /** The state and the verdict are in the log, and are worth having even if the details are out of reach. */
    Future<Report> orNothing(Call call, Reply.Found found) {
        return of(call, found)
                .map(report -> report.orElse(Report.EMPTY))
                .recover(
                        failure -> failure instanceof ProblemException || failure.getCause() instanceof ProblemException
                                ? Future.succeededFuture(Report.EMPTY)
                                : Future.failedFuture(failure));
    }

    Future<OperationView> withAgents(Call call, Reply.Found found) {
        OperationView operation = found.operation();
        return orNothing(call, found)
                .map(report -> report.equals(Report.EMPTY) ? operation : operation.withAgents(report.states()));
    }

    Future<Receipt> receipt(Call call, Reply.Found found) {
        return orNothing(call, found).map(report -> Receipt.of(found.operation(), report));
    }
}
