package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.vertx.core.Future;

/** The roster, and the two routes that agents use themselves. */
final class AgentRoutes {
    private final Backend backend;

    AgentRoutes(Backend backend) {
        this.backend = backend;
    }

    Future<?> list(HttpCall call) {
        return roster(call, new Request.ListAgents(call.query().get("selector", "")));
    }

    Future<?> forget(HttpCall call) {
        return roster(call, new Request.Forget(call.path("name")));
    }

    Future<?> forgetMatching(HttpCall call) {
        String selector = call.query().get("selector", "");
        if (selector.isBlank()) {
            throw new ProblemException(
                    400, "selector: say which lost agents to forget, such as app=billing, or * for all");
        }
        return roster(call, new Request.ForgetMatching(selector));
    }

    Future<?> connect(HttpCall call) {
        return backend.peering().leaders().thisNodeLeads()
                ? backend.sockets().accept(call.request(), call.isFromPeer(), call.bearer())
                : backend.peering().links().accept(call.request());
    }

    Future<?> upload(HttpCall call) {
        return backend.peering().requests().atLeader(call.routing(), null, () -> store(call));
    }

    private Future<?> store(HttpCall call) {
        if (!call.permissions().scope().matchesAll()
                && backend.loop()
                        .core()
                        .agent(call.path("instance"))
                        .filter(call.permissions()::sees)
                        .isEmpty()) {
            throw new ProblemException(410, "no agent within this token's selector has that instance id");
        }
        return backend.uploads()
                .receive(call.request(), call.path("id"), call.path("instance"))
                .compose(stored -> call.routing().response().setStatusCode(204).end());
    }

    private static Future<?> roster(HttpCall call, Request request) {
        return call.ask(request, Reply.Agents.class).compose(reply -> call.answer(200, reply.agents()));
    }
}
