package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.Forecast;
import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.api.PauseRequest;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.core.text.Phrases;
import io.fleetpoint.coordinator.log.Spec;
import io.vertx.core.Future;
import java.util.Map;

/** Taking, renewing and releasing a pause. */
public final class PauseRoutes {
    private static final long FORECAST_WAIT_MILLIS = 90_000;

    private final CoreClient core;
    private final ReportLookup reports;

    public PauseRoutes(CoreClient core, ReportLookup reports) {
        this.core = core;
        this.reports = reports;
    }

    Future<?> begin(HttpCall call) {
        Spec spec = Specs.of(call.json(PauseRequest.class), call.requestedBy());
        return core.ask(call, new Request.Submit(spec, call.idempotencyKey(), 0), Reply.Holding.class)
                .compose(holding -> {
                    call.setLocation(holding.hold().id());
                    return call.answer(201, holding.hold());
                });
    }

    Future<?> dryRun(HttpCall call) {
        Spec pause = Specs.of(call.json(PauseRequest.class), call.requestedBy());
        return core.ask(call, new Request.CheckPause(pause), Reply.Checked.class)
                .compose(checked -> checked.objection() != null
                        ? Future.succeededFuture(Forecast.refused(checked.objection()))
                        : forecast(call, pause, checked.maxPauseMillis()))
                .compose(forecast -> call.answer(200, forecast));
    }

    private Future<Forecast> forecast(HttpCall call, Spec pause, Map<String, Long> maxPauseMillis) {
        Map<String, String> params = Map.of(
                "gates",
                String.join(",", pause.getGatesList()),
                "drainTimeout",
                Phrases.duration(pause.getDrainTimeoutMillis()));
        OperationRequest measure = new OperationRequest(
                Catalogue.FORECAST, pause.getSelector(), null, null, null, params, null, null, null, null);
        return core.ask(
                        call,
                        new Request.Submit(Specs.of(measure, call.requestedBy()), "", FORECAST_WAIT_MILLIS),
                        Reply.Found.class)
                .compose(found -> reports.of(call, found))
                .map(report -> PauseForecast.of(
                        pause, maxPauseMillis, report.orElse(Report.EMPTY).agents()));
    }

    Future<?> list(HttpCall call) {
        return core.ask(call, new Request.ListPauses(), Reply.Pauses.class)
                .compose(reply -> call.answer(200, reply.pauses()));
    }

    Future<?> renew(HttpCall call) {
        return core.ask(call, new Request.RenewPause(call.path("id")), Reply.Holding.class)
                .compose(holding -> call.answer(200, holding.hold()));
    }

    Future<?> release(HttpCall call) {
        return core.ask(call, new Request.ReleasePause(call.path("id"), call.idempotencyKey()), Reply.class)
                .compose(reply -> reply instanceof Reply.Released released
                        ? reports.receipt(call, released.holder())
                                .map(receipt -> released.repeated() ? receipt.asRepeated() : receipt)
                        : Future.succeededFuture(((Reply.Receipted) reply).receipt()))
                .compose(receipt -> call.answer(200, receipt));
    }
}
