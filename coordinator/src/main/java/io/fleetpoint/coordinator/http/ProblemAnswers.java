package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.proto.Text;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every failure as {@code application/problem+json}. */
final class ProblemAnswers {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemAnswers.class);
    private static final long DISCARD_MILLIS = 10_000;
    private static final String READER = "grant";

    private ProblemAnswers() {}

    /** From here on, the request's errors are written for this reader. */
    static void setReader(RoutingContext routing, Permissions reader) {
        routing.put(READER, reader);
    }

    static void send(RoutingContext routing, Throwable failure) {
        Permissions reader = routing.get(READER, Permissions.ALL);
        HttpServerRequest request = routing.request();
        HttpServerResponse response = routing.response();
        if (response.ended() || response.closed()) {
            return;
        }
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (response.headWritten()) {
            // Only a broken connection can tell the client that what it has so far is not the whole.
            LOG.warn("The answer to {} broke off: {}", Text.quote(request.uri()), Text.oneLine(cause.toString()));
            request.connection().close();
            return;
        }
        if (cause instanceof ProblemException refusal) {
            write(response, refusal.problem(), reader);
        } else {
            LOG.error("{} {} failed", request.method(), Text.quote(request.uri()), cause);
            write(response, Problem.of(500, "the server failed; its log has the cause"), reader);
        }
        discardBody(routing);
    }

    static Future<Void> write(HttpServerResponse response, Problem problem, Permissions reader) {
        if (problem.status() == 429 || problem.status() == 503) {
            response.putHeader("Retry-After", "1");
        }
        if (problem.status() == 401) {
            response.putHeader("WWW-Authenticate", "Bearer");
        }
        return response.setStatusCode(problem.status())
                .putHeader("Content-Type", "application/problem+json")
                .end(Json.write(problem, reader));
    }

    /** Many clients read no answer until they have sent everything, so the rest is taken for a while. */
    private static void discardBody(RoutingContext routing) {
        HttpServerRequest request = routing.request();
        if (!request.isEnded()) {
            long timer = routing.vertx()
                    .setTimer(DISCARD_MILLIS, id -> request.connection().close());
            request.handler(chunk -> {})
                    .endHandler(end -> routing.vertx().cancelTimer(timer))
                    .resume();
        }
    }
}
