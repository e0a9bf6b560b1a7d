package io.fleetpoint.coordinator.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Limits the connections that have yet to send a request, which anyone can open. Used only on the loop. */
final class SilentConnections {
    private static final int MAX_UNUSED = 8192;
    private static final long FIRST_REQUEST_MILLIS = 15_000;

    private final Vertx vertx;

    /** The connections, oldest first, each with the timer that will close it. */
    private final Map<HttpConnection, Long> unused = new LinkedHashMap<>();

    SilentConnections(Vertx vertx) {
        this.vertx = vertx;
    }

    /** At the limit the oldest is closed, so that silent connections cannot keep new ones out. */
    void opened(HttpConnection connection) {
        if (unused.size() >= MAX_UNUSED) {
            drop(unused.keySet().iterator().next());
        }
        unused.put(connection, vertx.setTimer(FIRST_REQUEST_MILLIS, timer -> drop(connection)));
    }

    void used(HttpConnection connection) {
        Long timer = unused.remove(connection);
        if (timer != null) {
            vertx.cancelTimer(timer);
        }
    }

    private void drop(HttpConnection connection) {
        used(connection);
        connection.close();
    }
}
