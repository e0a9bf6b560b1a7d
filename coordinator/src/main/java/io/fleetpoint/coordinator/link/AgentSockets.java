package io.fleetpoint.coordinator.link;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.Event;
import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.Text;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.net.impl.ConnectionBase;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agents' WebSockets. Frames pass through as bytes; only the core reads them. */
public final class AgentSockets {
    private static final Logger LOG = LoggerFactory.getLogger(AgentSockets.class);
    private static final int MAX_CONNECTIONS = 20_000;
    private static final int MAX_UNSENT_BYTES = 2 * Link.MAX_FRAME_BYTES;
    private static final long HELLO_MILLIS = 5000;
    private static final long CLOSING_MILLIS = 2000;

    private static final short NORMAL = 1000;
    private static final short UNSUPPORTED_DATA = 1003;
    private static final short POLICY_VIOLATION = 1008;

    /** A close frame has room for 123 bytes of reason. */
    private static final int REASON_CHARS = 120;

    private final Vertx vertx;
    private final Consumer<Event> core;
    private final Map<Long, Connection> connections = new HashMap<>();
    private long lastId;

    /** The latest frame, so that a broadcast is copied once. */
    private ByteString lastBytes = ByteString.EMPTY;

    private Buffer lastBuffer = Buffer.buffer();

    private static final class Connection {
        final long id;
        final ServerWebSocket socket;
        final Channel channel;
        long helloTimer;
        boolean heard;
        long unsentBytes;

        Connection(long id, ServerWebSocket socket, Channel channel) {
            this.id = id;
            this.socket = socket;
            this.channel = channel;
        }
    }

    public AgentSockets(Vertx vertx, Consumer<Event> core) {
        this.vertx = vertx;
        this.core = core;
    }

    /** Turns the request into an agent's connection. */
    public Future<?> accept(HttpServerRequest request) {
        if (!request.canUpgradeToWebSocket()) {
            throw new ProblemException(400, Link.PATH + " is the agents' WebSocket, and takes no plain request");
        }
        if (connections.size() >= MAX_CONNECTIONS) {
            throw new ProblemException(503, "this node has reached its limit of " + MAX_CONNECTIONS + " agents");
        }
        Channel channel = ((ConnectionBase) request.connection()).channel();
        return request.toWebSocket()
                .onSuccess(socket -> open(new Connection(++lastId, socket, channel)))
                .recover(failure ->
                        Future.failedFuture(new ProblemException(400, "the WebSocket handshake is not valid")));
    }

    // Comparing by identity is what makes this free.
    @SuppressWarnings("ReferenceEquality")
    public void send(long id, ByteString bytes) {
        Connection connection = connections.get(id);
        if (connection == null) {
            return;
        }
        int size = bytes.size();
        if (connection.unsentBytes + size > MAX_UNSENT_BYTES) {
            expel(connection, POLICY_VIOLATION, "it does not read what it is sent");
            return;
        }
        if (bytes != lastBytes) {
            lastBytes = bytes;
            lastBuffer = Buffer.buffer(bytes.toByteArray());
        }
        connection.unsentBytes += size;
        connection.socket.writeFinalBinaryFrame(lastBuffer).onComplete(sent -> connection.unsentBytes -= size);
    }

    public void hangUp(long id, String reason) {
        Connection connection = connections.get(id);
        if (connection != null) {
            close(connection, NORMAL, reason);
        }
    }

    private void open(Connection connection) {
        ServerWebSocket socket = connection.socket;
        connections.put(connection.id, connection);
        connection.helloTimer =
                vertx.setTimer(HELLO_MILLIS, timer -> expel(connection, POLICY_VIOLATION, "it did not say hello"));
        socket.binaryMessageHandler(frame -> receive(connection, frame));
        socket.textMessageHandler(text -> expel(connection, UNSUPPORTED_DATA, "it sent text; frames are binary"));
        socket.closeHandler(closed -> forget(connection, true));
        socket.exceptionHandler(failure -> {
            // A reset is the agent's end closing, which the close handler reports.
            if (!(failure instanceof IOException) && !socket.isClosed()) {
                expel(connection, POLICY_VIOLATION, "it sent a frame that is malformed or above 1 MiB");
            }
        });
    }

    private void receive(Connection connection, Buffer frame) {
        if (!connections.containsKey(connection.id)) {
            return;
        }
        if (!connection.heard) {
            connection.heard = true;
            vertx.cancelTimer(connection.helloTimer);
        }
        core.accept(new Event.Frame(connection.id, ByteString.copyFrom(frame.getBytes())));
    }

    private void expel(Connection connection, short status, String reason) {
        if (connections.containsKey(connection.id)) {
            LOG.warn("Closed the link from {}: {}", connection.socket.remoteAddress(), reason);
            close(connection, status, reason);
        }
    }

    private void close(Connection connection, short status, String reason) {
        forget(connection, false);
        connection.socket.close(status, Text.clip(reason.replaceAll("[^ -~]", "?"), REASON_CHARS));
        vertx.setTimer(CLOSING_MILLIS, timer -> cut(connection.channel));
    }

    /** Every close that Vert.x offers waits for unsent data, so a peer that reads nothing would stay for ever. */
    private static void cut(Channel channel) {
        if (channel.isOpen()) {
            var unused = channel.pipeline().firstContext().close();
        }
    }

    private void forget(Connection connection, boolean byAgent) {
        if (connections.remove(connection.id) != null) {
            vertx.cancelTimer(connection.helloTimer);
            core.accept(new Event.Disconnected(connection.id, byAgent));
        }
    }
}
