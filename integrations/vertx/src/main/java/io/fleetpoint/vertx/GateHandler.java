package io.fleetpoint.vertx;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.support.HttpRefusal;
import io.fleetpoint.calls.support.UngatedPaths;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.PlatformHandler;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/**
 * Puts requests behind the gate {@code http} until their response ends. A waiting request takes no thread. Mount it
 * before the body handler, and after routes that upgrade to WebSockets or stream without end.
 */
public final class GateHandler implements PlatformHandler {
    private static final String PASS = "io.fleetpoint.pass";
    private static final long ABANDONED_CHECK_MILLIS = 20;
    private static final long DISCONNECT_CHECK_MILLIS = 1000;

    private final Gate gate;
    private final UngatedPaths ungatedPaths;

    /** Leaves the usual health and metrics paths ungated. */
    public GateHandler(Fleetpoint agent) {
        this(agent, UngatedPaths.USUAL);
    }

    /** Leaves these paths ungated, each with everything beneath it. */
    public GateHandler(Fleetpoint agent, Collection<String> ungated) {
        gate = agent.gate("http").acceptCalls();
        ungatedPaths = new UngatedPaths(ungated);
    }

    /** The request's pass, to {@link Pass#attach} in a callback or a blocking handler; empty if it is not gated. */
    public static Optional<Pass> pass(RoutingContext request) {
        return Optional.ofNullable(request.get(PASS));
    }

    @Override
    public void handle(RoutingContext request) {
        if (gate.isInert() || pass(request).isPresent() || ungatedPaths.contains(request.normalizedPath())) {
            request.next();
            return;
        }
        CompletableFuture<Pass> entry = gate.enterAsync(request.request().getHeader(Pass.HEADER));
        if (entry.isDone()) {
            proceed(request, entry);
        } else {
            park(request, entry);
        }
    }

    private static void park(RoutingContext request, CompletableFuture<Pass> entry) {
        boolean unread = !request.request().isEnded();
        if (unread) {
            request.request().pause();
        }
        request.addEndHandler(clientLeft -> entry.cancel(false));
        Context context = request.vertx().getOrCreateContext();
        var unused = entry.whenComplete((pass, failure) -> {
            try {
                context.runOnContext(ignored -> {
                    if (unread) {
                        request.request().resume();
                    }
                    proceed(request, entry);
                });
            } catch (RejectedExecutionException vertxClosed) {
                discard(entry);
            }
        });
    }

    private static void proceed(RoutingContext request, CompletableFuture<Pass> entry) {
        if (request.response().closed() || request.response().ended()) {
            discard(entry);
        } else if (entry.isCompletedExceptionally()) {
            request.response()
                    .setStatusCode(HttpRefusal.STATUS)
                    .putHeader("Retry-After", HttpRefusal.RETRY_AFTER_SECONDS)
                    .end();
        } else {
            run(request, entry.join());
        }
    }

    private static void discard(CompletableFuture<Pass> entry) {
        if (!entry.isCompletedExceptionally()) {
            entry.join().close();
        }
    }

    private static void run(RoutingContext request, Pass pass) {
        request.put(PASS, pass);
        // An application that sets the response's own end handler displaces the one below.
        request.addBodyEndHandler(end -> pass.close());
        request.addEndHandler(end -> {
            if (end.succeeded()) {
                pass.close();
            } else {
                closeWhenAnswered(request, pass);
            }
        });
        try (Pass here = pass.attach()) {
            request.next();
        }
        if (!request.response().ended()) {
            pollForDisconnect(request, pass);
        }
    }

    /**
     * If the application sets the response's close and exception handlers, ours never hear that the client left. So
     * this polls.
     */
    private static void pollForDisconnect(RoutingContext request, Pass pass) {
        Vertx vertx = request.vertx();
        long timerId = vertx.setPeriodic(DISCONNECT_CHECK_MILLIS, timer -> {
            if (request.response().closed() || request.response().ended()) {
                vertx.cancelTimer(timer);
                closeWhenAnswered(request, pass);
            }
        });
        request.addBodyEndHandler(end -> vertx.cancelTimer(timerId));
    }

    /**
     * The client has left, but its work goes on until the application answers, or has dropped the response and so never
     * will. Vert.x has no event for either.
     */
    private static void closeWhenAnswered(RoutingContext request, Pass pass) {
        checkLater(request.vertx(), new WeakReference<>(request.response()), pass, ABANDONED_CHECK_MILLIS);
    }

    private static void checkLater(Vertx vertx, WeakReference<HttpServerResponse> abandoned, Pass pass, long millis) {
        vertx.setTimer(millis, timer -> {
            HttpServerResponse response = abandoned.get();
            if (response == null || response.ended()) {
                pass.close();
            } else {
                checkLater(vertx, abandoned, pass, Math.min(DISCONNECT_CHECK_MILLIS, millis + millis / 10));
            }
        });
    }
}
