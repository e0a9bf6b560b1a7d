package io.fleetpoint.coordinator.relay;

import io.fleetpoint.coordinator.link.AgentSocket;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.proto.Link;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketBase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** On a follower: joins each agent's WebSocket to one of its own to the leader, and reads none of it. */
public final class LinkRelay implements AutoCloseable {
    private static final short GOING_AWAY = 1001;

    private final Vertx vertx;
    private final LeaderTracker leaders;
    private final PeerClient peers;
    private int links;
    private volatile boolean closing;

    public LinkRelay(Vertx vertx, LeaderTracker leaders, PeerClient peers) {
        this.vertx = vertx;
        this.leaders = leaders;
        this.peers = peers;
    }

    /** With no leader it refuses at once, so that the agent tries its next address. */
    public Future<?> accept(HttpServerRequest request) {
        Node leader = leaders.leader();
        if (leader == null || PeerClient.claimsToBeAPeer(request)) {
            throw leaders.noLeader();
        }
        MultiMap headers = peers.onBehalfOf(request, List.of("Authorization"));
        request.response().putHeader(Link.LEADER_HEADER, leader.getUrl());
        return AgentSocket.accept(request, links)
                .onSuccess(accepted -> new RelayedLink(accepted).open(leader.getUrl(), headers));
    }

    /**
     * Marks this node as stopping, so that the connections that it closes are not reported as closed by their agents.
     */
    @Override
    public void close() {
        closing = true;
    }

    private final class RelayedLink {
        private final AgentSocket accepted;
        private final ServerWebSocket agent;
        private @Nullable WebSocket leader;
        private Runnable cancelOnChange = () -> {};
        private boolean ended;

        RelayedLink(AgentSocket accepted) {
            this.accepted = accepted;
            this.agent = accepted.socket();
        }

        /**
         * Dials the leader only when the agent's first frame arrives. An agent that can reach the leader itself leaves
         * before it sends one.
         */
        void open(String leaderUrl, MultiMap headers) {
            links++;
            cancelOnChange = leaders.onLeaderChange(this::drop);
            long helloTimer = vertx.setTimer(AgentSocket.HELLO_MILLIS, timer -> drop());
            agent.closeHandler(closed -> end(closing ? GOING_AWAY : AgentSocket.CLOSED_BY_AGENT));
            agent.textMessageHandler(text -> drop());
            accepted.onBadFrame(this::drop);
            agent.binaryMessageHandler(hello -> {
                vertx.cancelTimer(helloTimer);
                agent.pause();
                peers.link(leaderUrl, headers)
                        .onSuccess(upstream -> join(upstream, hello))
                        .onFailure(failure -> drop());
            });
        }

        private void join(WebSocket upstream, Buffer hello) {
            if (ended) {
                upstream.close(GOING_AWAY);
                return;
            }
            leader = upstream;
            upstream.closeHandler(closed -> drop());
            upstream.exceptionHandler(failure -> drop());
            pump(upstream, agent);
            pump(agent, upstream);
            upstream.writeFinalBinaryFrame(hello);
            agent.resume();
        }

        private void pump(WebSocketBase from, WebSocketBase to) {
            to.drainHandler(drained -> from.resume());
            from.binaryMessageHandler(frame -> {
                if (!ended && !to.isClosed()) {
                    to.writeFinalBinaryFrame(frame);
                    if (!to.isClosed() && to.writeQueueFull()) {
                        from.pause();
                    }
                }
            });
        }

        private void drop() {
            end(GOING_AWAY);
        }

        private void end(short toLeader) {
            if (ended) {
                return;
            }
            ended = true;
            links--;
            cancelOnChange.run();
            if (leader != null) {
                leader.close(toLeader);
            }
            accepted.close(vertx, GOING_AWAY, "the link to the leader ended");
        }
    }
}
