package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.AgentList;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.CoreQueries;
import io.fleetpoint.coordinator.core.model.OperationViews;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.grid.FleetView;
import io.vertx.core.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code GET /v1/agents?stale=true}: the fleet as the leader last published it, which any node can tell. */
public final class StaleAgentList {
    private final String nodeId;
    private final CoreClient core;
    private final CoreQueries queries;
    private final @Nullable FleetView fleet;
    private final AnswerSpooler spooler;

    public StaleAgentList(
            String nodeId, CoreClient core, CoreQueries queries, @Nullable FleetView fleet, AnswerSpooler spooler) {
        this.nodeId = nodeId;
        this.core = core;
        this.queries = queries;
        this.fleet = fleet;
        this.spooler = spooler;
    }

    /** Answers the callers who accept a stale list, and leaves the others to {@code fresh}. */
    Function<HttpCall, Future<?>> or(Function<HttpCall, Future<?>> fresh) {
        return call -> call.query().flag("stale") ? list(call) : fresh.apply(call);
    }

    private Future<?> list(HttpCall call) {
        String selector = call.query().get("selector", "");
        FleetView view = fleet;
        if (view == null || queries.leading()) {
            String now = OperationViews.instant(System.currentTimeMillis());
            return core.ask(call, new Request.ListAgents(selector), Reply.Agents.class)
                    .compose(reply ->
                            call.answer(200, new AgentList(reply.agents().agents(), now)));
        }
        Selector parsed = call.permissions().narrow(selector);
        return spooler.send(call, "application/json", out -> {
            AgentList agents = view.read(parsed)
                    .orElseThrow(() -> new ProblemException(
                            503, "node " + nodeId + " has no view of the fleet: no leader's has reached it"));
            out.write(Json.write(agents).getBytes());
        });
    }
}
