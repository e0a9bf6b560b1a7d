package io.fleetpoint.coordinator.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.coordinator.link.AgentSocket;
import io.fleetpoint.proto.Link;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketBase;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LinkRelayTest {
    private static final short GOING_AWAY = 1001;

    private final Follower follower = new Follower();
    private final WebSocketClient client = follower.vertx.createWebSocketClient(
            new WebSocketClientOptions().setMaxFrameSize(2 * Link.MAX_FRAME_BYTES));
    private final End agent = new End();
    private final End leader = new End();
    private final CompletableFuture<String> tokenAtLeader = new CompletableFuture<>();

    /** What one end of a link receives. */
    private static final class End {
        final BlockingQueue<String> frames = new LinkedBlockingQueue<>();
        final CompletableFuture<Short> closeStatus = new CompletableFuture<>();
        volatile WebSocketBase socket;

        void watch(WebSocketBase opened) {
            socket = opened;
            opened.binaryMessageHandler(frame -> frames.add(frame.toString()));
            opened.exceptionHandler(reset -> {});
            opened.closeHandler(closed -> closeStatus.complete(opened.closeStatusCode()));
        }

        void send(String frame) {
            socket.writeFinalBinaryFrame(Buffer.buffer(frame));
        }
    }

    @AfterEach
    void stop() {
        follower.close();
    }

    private String startLeader() {
        return follower.follow(request -> {
            tokenAtLeader.complete(request.getHeader("Authorization"));
            request.toWebSocket().onSuccess(leader::watch);
        });
    }

    private Future<WebSocket> dial(String url, String header, String value) {
        WebSocketConnectOptions options = new WebSocketConnectOptions().addHeader(header, value);
        options.setAbsoluteURI(url.replace("http", "ws") + Link.PATH);
        return client.connect(options);
    }

    private String link() throws InterruptedException {
        String leaderUrl = startLeader();
        agent.watch(dial(follower.url, "Authorization", "Bearer t").await());
        agent.send("hello");
        assertThat(leader.frames.take()).isEqualTo("hello");
        return leaderUrl;
    }

    private static void assertUnavailable(Future<WebSocket> dialled) {
        assertThatThrownBy(dialled::await)
                .isInstanceOfSatisfying(
                        UpgradeRejectedException.class,
                        refusal -> assertThat(refusal.getStatus()).isEqualTo(503));
    }

    private void assertBothEndsClosedByTheFollower() throws Exception {
        assertThat(leader.closeStatus.get()).isEqualTo(GOING_AWAY);
        assertThat(agent.closeStatus).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void framesPassBothWaysInOrderUnderTheAgentsToken() throws Exception {
        link();
        for (int i = 0; i < 100; i++) {
            agent.send("up " + i);
            leader.send("down " + i);
        }

        for (int i = 0; i < 100; i++) {
            assertThat(leader.frames.take()).isEqualTo("up " + i);
            assertThat(agent.frames.take()).isEqualTo("down " + i);
        }
        assertThat(tokenAtLeader).isCompletedWithValue("Bearer t");
    }

    @Test
    void theHandshakeNamesTheLeader() {
        String leaderUrl = startLeader();
        String named = dial(follower.url, "Authorization", "Bearer t")
                .await()
                .headers()
                .get(Link.LEADER_HEADER);

        assertThat(named).isEqualTo(leaderUrl);
    }

    @Test
    void theLeaderIsToldWhenTheAgentItselfCloses() throws Exception {
        link();
        agent.socket.close();

        assertThat(leader.closeStatus.get()).isEqualTo(AgentSocket.CLOSED_BY_AGENT);
    }

    @Test
    void aCloseWhileTheFollowerStopsIsNotTheAgents() throws Exception {
        link();
        follower.links.close();
        agent.socket.close();

        assertThat(leader.closeStatus.get()).isEqualTo(GOING_AWAY);
    }

    @Test
    void theAgentIsToldWhenTheLeaderCloses() throws Exception {
        link();
        leader.socket.close();

        assertThat(agent.closeStatus.get()).isEqualTo(GOING_AWAY);
    }

    @Test
    void aLeaderChangeEndsTheLink() throws Exception {
        String url = link();
        follower.onLoop(() -> {
            follower.cluster.elect("c", url);
            follower.cluster.tickAfter(1);
        });

        assertBothEndsClosedByTheFollower();
    }

    @Test
    void aTextFrameEndsTheLink() throws Exception {
        link();
        agent.socket.writeTextMessage("text");

        assertBothEndsClosedByTheFollower();
    }

    @Test
    void theLargestFramePassesAndALargerOneEndsTheLink() throws Exception {
        link();
        agent.send("x".repeat(Link.MAX_FRAME_BYTES));
        assertThat(leader.frames.take().length()).isEqualTo(Link.MAX_FRAME_BYTES);
        agent.send("x".repeat(Link.MAX_FRAME_BYTES + 1));

        assertBothEndsClosedByTheFollower();
        assertThat(leader.frames).isEmpty();
    }

    @Test
    void withNoLeaderALinkIsRefusedAtOnce() {
        assertUnavailable(dial(follower.url, "Authorization", "Bearer t"));
    }

    @Test
    void theTwentyThousandthLinkIsTheLast() {
        AtomicInteger open = new AtomicInteger(19_999);
        Router router = Router.router(follower.vertx);
        router.route()
                .handler(routing ->
                        Follower.answer(routing, () -> AgentSocket.accept(routing.request(), open.getAndIncrement())));
        String url = follower.serve(router);

        assertThat(dial(url, "Authorization", "Bearer t").await().isClosed()).isFalse();
        assertUnavailable(dial(url, "Authorization", "Bearer t"));
    }

    @Test
    void aLinkFromAnotherNodeIsNotRelayedAgain() {
        startLeader();

        assertUnavailable(dial(follower.url, "Fleetpoint-Peer", "any"));
    }
}
