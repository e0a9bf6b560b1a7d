package io.fleetpoint.coordinator.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.peers.ClusterSecret;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RequestRelayTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Follower follower = new Follower();
    private final CompletableFuture<HttpServerRequest> atLeader = new CompletableFuture<>();
    private final CompletableFuture<Void> leaderSawClose = new CompletableFuture<>();

    @AfterEach
    void stop() {
        follower.close();
    }

    private CompletableFuture<HttpResponse<String>> post(String uri, String body, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(follower.url + uri)).POST(HttpRequest.BodyPublishers.ofString(body));
        return HTTP.sendAsync(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private void echo(HttpServerRequest request) {
        atLeader.complete(request);
        request.body()
                .onSuccess(body -> request.response()
                        .setStatusCode(201)
                        .putHeader("Location", "/7")
                        .end(body));
    }

    private void neverAnswer(HttpServerRequest request) {
        request.connection().closeHandler(leaderSawClose::complete);
        atLeader.complete(request);
    }

    private void awaitArrival() {
        await().pollInterval(Duration.ofMillis(5)).until(() -> follower.arrived.get() > 0);
    }

    private static void assertUnavailable(CompletableFuture<HttpResponse<String>> answer, String detail)
            throws Exception {
        assertThat(answer.get().statusCode()).isEqualTo(503);
        assertThat(answer.get().body()).contains(detail);
    }

    @Test
    void theLeaderGetsTheRequestAndTheCallerGetsItsAnswer() throws Exception {
        follower.follow(this::echo);
        HttpResponse<String> answer = post(
                        "/v1/x?wait=1s",
                        "body",
                        "Authorization",
                        "Bearer t",
                        "Idempotency-Key",
                        "k",
                        "Cookie",
                        "c",
                        "Fleetpoint-Client",
                        "forged")
                .get();

        assertThat(answer.statusCode()).isEqualTo(201);
        assertThat(answer.body()).isEqualTo("body");
        assertThat(answer.headers().firstValue("Location")).contains("/7");
        HttpServerRequest seen = atLeader.get();
        assertThat(seen.method() + " " + seen.uri()).isEqualTo("POST /v1/x?wait=1s");
        assertThat(seen.getHeader("Authorization")).isEqualTo("Bearer t");
        assertThat(seen.getHeader("Idempotency-Key")).isEqualTo("k");
        assertThat(seen.getHeader("Cookie")).isNull();
        assertThat(seen.getHeader("Fleetpoint-Client")).isEqualTo("127.0.0.1");
        assertThat(follower.peers.isFromPeer(seen)).isTrue();
        assertThat(new PeerClient(follower.vertx, new ClusterSecret("another"), null).isFromPeer(seen))
                .isFalse();
    }

    @Test
    void anUnreadBodyWaitsOutAnElectionAndArrivesWhole() throws Exception {
        String body = "0123456789".repeat(100_000);
        var answer = post("/stream", body);
        awaitArrival();
        follower.follow(this::echo);
        follower.onLoop(() -> follower.cluster.tickAfter(1000));

        assertThat(answer.get().body()).isEqualTo(body);
    }

    @Test
    void aNodeThatWinsTheElectionServesWhatWaited() throws Exception {
        var answer = post("/", "");
        awaitArrival();
        follower.onLoop(() -> {
            follower.cluster.electThisNode();
            follower.cluster.tickAfter(1000);
        });

        assertThat(answer.get().body()).isEqualTo("served by b");
    }

    @Test
    void withNoLeaderAWaitingRequestIsRefused() throws Exception {
        var answer = post("/", "");
        awaitArrival();
        follower.onLoop(() -> follower.cluster.tickAfter(2001));

        assertUnavailable(answer, "not in touch with a majority");
    }

    @Test
    void aLeaderThatTakesNoConnectionIsGivenUp() throws Exception {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            follower.onLoop(() -> follower.cluster.elect("a", "http://127.0.0.1:" + notListening.getLocalPort()));
            var answer = post("/", "");
            await().pollInterval(Duration.ofMillis(5)).until(() -> {
                follower.onLoop(() -> follower.cluster.tickAfter(1000));
                return answer.isDone();
            });

            assertUnavailable(answer, "the leader, node a, cannot be reached");
        }
    }

    @Test
    void aLeaderChangeEndsARequestThatTheOldLeaderHolds() throws Exception {
        String url = follower.follow(this::neverAnswer);
        var answer = post("/", "");
        atLeader.get();
        follower.onLoop(() -> {
            follower.cluster.elect("c", url);
            follower.cluster.tickAfter(1);
        });

        assertUnavailable(answer, "the leader changed");
        assertThat(leaderSawClose).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void theLeaderSeesACallerLeave() throws Exception {
        follower.follow(this::neverAnswer);
        try (Socket caller = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(follower.url).getPort())) {
            caller.getOutputStream().write("GET / HTTP/1.1\r\nHost: b\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            atLeader.get();
            assertThat(leaderSawClose).isNotDone();
        }
        assertThat(leaderSawClose).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aRequestFromAnotherNodeIsNotRelayedAgain() throws Exception {
        follower.follow(this::echo);

        assertUnavailable(post("/", "", "Fleetpoint-Peer", "any"), "the leader changed");
        assertThat(atLeader).isNotDone();
    }

    @Test
    void anAnswerThatBreaksOffDoesNotPassForAWholeOne() throws Exception {
        follower.follow(request -> {
            atLeader.complete(request);
            request.response().setChunked(true).write("part");
        });
        try (InputStream body = HTTP.send(
                        HttpRequest.newBuilder(URI.create(follower.url)).build(),
                        HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            assertThat(body.readNBytes(4)).asString().isEqualTo("part");
            atLeader.get().connection().close();

            assertThatThrownBy(body::read).isInstanceOf(IOException.class);
        }
    }
}
