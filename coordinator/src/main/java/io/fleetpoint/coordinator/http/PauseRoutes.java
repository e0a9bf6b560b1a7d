package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.PauseRequest;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Request;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.log.Spec;
import io.vertx.core.Future;

/** Taking, renewing and releasing a pause. */
final class PauseRoutes {
    private final Reports reports;

    PauseRoutes(Reports reports) {
        this.reports = reports;
    }

    Future<?> begin(Call call) {
        Spec spec = Specs.of(call.json(PauseRequest.class), call.requestedBy());
        return call.ask(new Request.Submit(spec, call.idempotencyKey(), 0), Reply.Holding.class)
                .compose(holding -> {
                    call.locate(holding.hold().id());
                    return call.answer(201, holding.hold());
                });
    }

    Future<?> list(Call call) {
        return call.ask(new Request.ListPauses(), Reply.Pauses.class)
                .compose(reply -> call.answer(200, reply.pauses()));
    }

    Future<?> renew(Call call) {
        return call.ask(new Request.RenewPause(call.path("id")), Reply.Holding.class)
                .compose(holding -> call.answer(200, holding.hold()));
    }

    Future<?> release(Call call) {
        return call.ask(new Request.ReleasePause(call.path("id"), call.idempotencyKey()), Reply.class)
                .compose(reply -> reply instanceof Reply.Released released
                        ? reports.receipt(call, released.holder())
                                .map(receipt -> released.repeated() ? receipt.asRepeated() : receipt)
                        : Future.succeededFuture(((Reply.Receipted) reply).receipt()))
                .compose(receipt -> call.answer(200, receipt));
    }
}
