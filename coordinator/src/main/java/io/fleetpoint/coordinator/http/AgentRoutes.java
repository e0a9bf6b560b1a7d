package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.vertx.core.Future;

/** Listing and forgetting agents. */
public final class AgentRoutes {
    private final CoreClient core;

    public AgentRoutes(CoreClient core) {
        this.core = core;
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

    private Future<?> roster(HttpCall call, Request request) {
        return core.ask(call, request, Reply.Agents.class).compose(reply -> call.answer(200, reply.agents()));
    }
}
