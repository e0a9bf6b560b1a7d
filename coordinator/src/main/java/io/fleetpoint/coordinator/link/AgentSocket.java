package io.fleetpoint.coordinator.link;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.Text;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.io.IOException;

/** An agent's WebSocket, whether it dialled the leader or a follower. */
public record AgentSocket(ServerWebSocket socket, ForcedClose connection) {
    public static final long HELLO_MILLIS = 5000;

    /**
     * The status with which a follower tells the leader that the agent's own end closed. Any other end of a relayed
     * link says nothing of the agent, which may have said goodbye and still be working.
     */
    public static final short CLOSED_BY_AGENT = 4000;

    private static final int MAX_CONNECTIONS = 20_000;
    private static final long CLOSING_MILLIS = 2000;

    /** A close frame has room for 123 bytes of reason. */
    private static final int REASON_CHARS = 120;

    /** Turns the request into a WebSocket, if there is room beside those that are {@code open}. */
    public static Future<AgentSocket> accept(HttpServerRequest request, int open) {
        if (!request.canUpgradeToWebSocket()) {
            throw new ProblemException(400, Link.PATH + " is the agents' WebSocket, and takes no plain request");
        }
        if (open >= MAX_CONNECTIONS) {
            throw new ProblemException(503, "this node has reached its limit of " + MAX_CONNECTIONS + " agents");
        }
        ForcedClose connection = new ForcedClose(request.connection());
        return request.toWebSocket()
                .map(socket -> new AgentSocket(socket, connection))
                .recover(failure ->
                        Future.failedFuture(new ProblemException(400, "the WebSocket handshake is not valid")));
    }

    /** Runs the task on a frame that is malformed or too large. A reset is only the other end closing. */
    public void onBadFrame(Runnable task) {
        socket.exceptionHandler(failure -> {
            if (!(failure instanceof IOException) && !socket.isClosed()) {
                task.run();
            }
        });
    }

    /** Sends a close frame, and cuts the connection off if it is still open two seconds later. */
    public void close(Vertx vertx, short status, String reason) {
        socket.close(status, Text.clip(reason.replaceAll("[^ -~]", "?"), REASON_CHARS));
        vertx.setTimer(CLOSING_MILLIS, timer -> connection.close());
    }
}
