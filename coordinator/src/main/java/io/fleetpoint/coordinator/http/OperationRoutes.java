package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.log.Spec;
import io.vertx.core.Future;

/** Submitting, reading and cancelling operations. */
public final class OperationRoutes {
    private static final int PAGE = 50;
    private static final int LARGEST_PAGE = 1000;

    private final CoreClient core;
    private final ReportLookup reports;

    public OperationRoutes(CoreClient core, ReportLookup reports) {
        this.core = core;
        this.reports = reports;
    }

    Future<?> submit(HttpCall call) {
        Spec spec = Specs.of(call.json(OperationRequest.class), call.requestedBy());
        return find(
                        call,
                        new Request.Submit(
                                spec, call.idempotencyKey(), call.query().waitMillis()))
                .compose(operation -> {
                    call.setLocation(operation.id());
                    return call.answer(operation.ended() ? 200 : 202, operation);
                });
    }

    Future<?> list(HttpCall call) {
        QueryParameters query = call.query();
        Request request = new Request.ListOperations(
                query.get("state", ""),
                query.get("type", ""),
                query.count("limit", PAGE, LARGEST_PAGE),
                query.get("cursor", ""));
        return core.ask(call, request, Reply.Page.class).compose(reply -> call.answer(200, reply.page()));
    }

    Future<?> get(HttpCall call) {
        return find(call, new Request.Get(call.path("id"), call.query().waitMillis()))
                .compose(operation -> call.answer(200, operation));
    }

    Future<?> cancel(HttpCall call) {
        return find(call, new Request.Cancel(call.path("id")))
                .compose(operation -> call.answer(operation.ended() ? 200 : 202, operation));
    }

    private Future<OperationView> find(HttpCall call, Request request) {
        return core.ask(call, request, Reply.Found.class).compose(found -> reports.withAgents(call, found));
    }
}
