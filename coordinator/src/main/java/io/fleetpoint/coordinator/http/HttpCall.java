package io.fleetpoint.coordinator.http;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.access.Tokens;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.loop.PendingRequests;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.util.Objects;
import java.util.function.Function;

/** One request, and the means to answer it. */
record HttpCall(
        RoutingContext routing,
        QueryParameters query,
        Buffer body,
        Backend backend,
        Tokens.Bearer bearer,
        ByteBudget.Reservation unsent) {

    private static final long READING_MILLIS = 120_000;

    Permissions permissions() {
        return bearer.permissions();
    }

    HttpServerRequest request() {
        return routing.request();
    }

    Context context() {
        return routing.vertx().getOrCreateContext();
    }

    String path(String name) {
        return requireNonNull(routing.pathParam(name));
    }

    <T> T json(Class<T> type) {
        return Json.read(body, type);
    }

    String requestedBy() {
        String address = backend.peering().client().clientOf(request());
        return permissions().name().isEmpty() ? address : permissions().name() + " at " + address;
    }

    boolean isFromPeer() {
        return backend.peering().client().isFromPeer(request());
    }

    /** Runs the handler if this node leads, and else has the leader answer. */
    Future<?> atLeader(Function<HttpCall, Future<?>> handler) {
        return backend.peering().requests().atLeader(routing, body, () -> handler.apply(this));
    }

    String idempotencyKey() {
        return Objects.requireNonNullElse(request().getHeader("Idempotency-Key"), "");
    }

    /** Asks the core. A refusal fails the future; if the client hangs up first, it never completes. */
    <R extends Reply> Future<R> ask(Request question, Class<R> expected) {
        if (routing.response().closed()) {
            throw new ProblemException(400, "the client has gone");
        }
        PendingRequests.Pending pending = backend.pendingRequests().ask(question, permissions());
        // The connection outlives the answer, and must not keep it on the heap.
        Runnable cancel = pending.cancel();
        routing.addEndHandler(ended -> cancel.run());
        return pending.reply().map(reply -> {
            if (!bearer.equals(Tokens.Bearer.ANYONE) && !backend.guard().isStillValid(bearer)) {
                throw new ProblemException(401, "the token was changed or removed while this request waited");
            }
            if (reply instanceof Reply.Refused refused) {
                throw new ProblemException(refused.problem());
            }
            return expected.cast(reply);
        });
    }

    void setLocation(String operationId) {
        routing.response().putHeader("Location", "/v1/operations/" + operationId);
    }

    Future<Void> answer(int status, Object value) {
        return answer(status, "application/json", Json.write(value, permissions()));
    }

    Future<Void> answer(int status, String contentType, Buffer content) {
        // Only a read can be refused once it has its answer.
        if (request().method().equals(HttpMethod.GET)) {
            unsent.add(content.length());
        }
        Future<Void> sent = routing.response()
                .setStatusCode(status)
                .putHeader("Content-Type", contentType)
                .end(content);
        if (unsent.isCounted() && !sent.isComplete()) {
            long timer = routing.vertx().setTimer(READING_MILLIS, id -> cutOff());
            sent.onComplete(ended -> routing.vertx().cancelTimer(timer));
        }
        return sent.onComplete(ended -> unsent.close());
    }

    /** Every close that Vert.x offers would wait for the unsent answer. */
    private void cutOff() {
        var unused = ((ConnectionBase) request().connection())
                .channel()
                .pipeline()
                .firstContext()
                .close();
    }
}
