package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.OperationViews;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.grid.FleetView;
import io.vertx.core.Future;
import java.util.function.Function;

/** {@code GET /v1/agents?stale=true}: the fleet as the leader last published it, which any node can tell. */
final class StaleAgentList {
    private final Backend backend;
    private final AnswerSpooler spooler;

    StaleAgentList(Backend backend, AnswerSpooler spooler) {
        this.backend = backend;
        this.spooler = spooler;
    }

    /** Answers the callers who accept a stale list, and leaves the others to {@code fresh}. */
    Function<HttpCall, Future<?>> or(Function<HttpCall, Future<?>> fresh) {
        return call -> call.query().flag("stale") ? list(call) : fresh.apply(call);
    }

    private Future<?> list(HttpCall call) {
        String selector = call.query().get("selector", "");
        FleetView view = backend.fleet();
        if (view == null || backend.loop().core().leading()) {
            String now = OperationViews.instant(System.currentTimeMillis());
            return call.ask(new Request.ListAgents(selector), Reply.Agents.class)
                    .compose(reply ->
                            call.answer(200, new AgentList(reply.agents().agents(), now)));
        }
        Selector parsed = call.permissions().narrow(selector);
        return spooler.send(call, "application/json", out -> {
            AgentList agents = view.read(parsed)
                    .orElseThrow(() -> new ProblemException(
                            503, "node " + backend.nodeId() + " has no view of the fleet: no leader's has reached it"));
            out.write(Json.write(agents).getBytes());
        });
    }
}
