package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.TimeUnit;

/** Reads a request's body into memory, whatever its Content-Type says. */
final class RequestBodies {
    private static final int MAX_BYTES = 1 << 20;
    private static final long ARRIVAL_SECONDS = 30;

    private RequestBodies() {}

    static Future<Buffer> read(RoutingContext routing, ByteBudget.Reservation reservation) {
        HttpServerRequest request = routing.request();
        String length = request.getHeader("Content-Length");
        if (request.isEnded()
                || ((length == null || length.equals("0")) && request.getHeader("Transfer-Encoding") == null)) {
            return Future.succeededFuture(Buffer.buffer(0));
        }
        if (length != null && Long.parseLong(length.strip()) > MAX_BYTES) {
            return Future.failedFuture(tooLarge());
        }
        Promise<Buffer> whole = Promise.promise();
        Buffer body = Buffer.buffer();
        long timer = routing.vertx()
                .setTimer(
                        TimeUnit.SECONDS.toMillis(ARRIVAL_SECONDS),
                        id -> whole.tryFail(
                                new ProblemException(400, "the body did not arrive within " + ARRIVAL_SECONDS + "s")));
        request.handler(chunk -> {
            try {
                if (body.length() + chunk.length() > MAX_BYTES) {
                    throw tooLarge();
                }
                reservation.add(chunk.length());
                body.appendBuffer(chunk);
            } catch (ProblemException refused) {
                whole.tryFail(refused);
            }
        });
        request.exceptionHandler(failure -> whole.tryFail(new ProblemException(400, "the body broke off")));
        request.endHandler(end -> whole.tryComplete(body));
        return whole.future().onComplete(ended -> routing.vertx().cancelTimer(timer));
    }

    private static ProblemException tooLarge() {
        return new ProblemException(413, "the body is larger than the limit of 1 MiB");
    }
}
