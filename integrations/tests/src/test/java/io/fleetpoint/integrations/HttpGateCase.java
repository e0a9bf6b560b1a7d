package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.GateFigures;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.PassHttpClient;
import io.fleetpoint.harness.load.Http;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What every HTTP gate does. The server notes each request's query in {@link #ran}, and echoes its body; under
 * {@code /later} it answers only when a test runs what it left in {@link #answers}.
 */
abstract class HttpGateCase extends FleetCase {
    static final int WAITING_LIMIT = 3;
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final List<String> ran = new CopyOnWriteArrayList<>();
    final BlockingQueue<Runnable> answers = new LinkedBlockingQueue<>();
    Fleetpoint agent;
    int port;
    String url;

    /** Starts the server on loopback, and returns its port. */
    abstract int serve(Fleetpoint agent) throws Exception;

    @BeforeEach
    void startServer() throws Exception {
        agent = fleet.agent();
        port = serve(agent);
        url = "http://127.0.0.1:" + port;
    }

    @Test
    void parkedRequestsRunOnceAfterTheReleaseWhileMoreAreRefusedAndProbesAnswer() throws Exception {
        Fleet.Pause pause = fleet.pause("http");
        String body = "x".repeat(20_000);
        var parked = Stream.of("a", "b", "c")
                .map(id -> Fleet.inBackground(() -> Http.post(url + "/work?" + id, body)))
                .toList();
        Fleet.awaitWaiting(agent, WAITING_LIMIT);

        for (String path : List.of("/work", "/healthzone", "/healthz/../work")) {
            HttpResponse<String> refused = get(CLIENT, path + "?refused");
            assertThat(refused.statusCode()).as(path).isEqualTo(503);
            assertThat(refused.headers().firstValue("Retry-After")).contains("1");
        }
        assertThat(Http.get(url + "/healthz?probe").status()).isEqualTo(200);
        assertThat(ran).containsExactly("probe");

        pause.release();
        assertThat(parked).allSatisfy(reply -> assertThat(reply.join()).isEqualTo(new Http.Reply(200, body)));
        assertThat(ran).containsExactlyInAnyOrder("probe", "a", "b", "c");
    }

    @Test
    void anAsynchronousRequestIsInsideUntilItIsAnswered() throws Exception {
        var reply = Fleet.getLater(url + "/later?a");
        Runnable answer = answers.take();
        fleet.assertWorkIsInside("http");
        answer.run();
        assertThat(reply.join().status()).isEqualTo(200);
        fleet.assertDrains("http");
    }

    @Test
    void aRequestWhoseClientHasLeftIsInsideUntilItIsAnswered() throws Exception {
        Runnable answer;
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            client.getOutputStream()
                    .write("GET /later?a HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));
            answer = answers.take();
        }
        fleet.assertWorkIsInside("http");
        answer.run();
        fleet.assertDrains("http");
    }

    @Test
    void aCallFromDrainingWorkPassesAClosingGateButItsHeaderDoesNotPassASealedOne() throws Exception {
        CompletableFuture<Fleet.Pause> draining;
        try (Pass caller = agent.gate("http").enter()) {
            draining = fleet.beginPause(agent.gate("http"));
            assertThat(get(PassHttpClient.wrap(agent, CLIENT), "/work?guest").statusCode())
                    .isEqualTo(200);
        }
        Fleet.Pause pause = draining.join();
        var late = CLIENT.sendAsync(
                HttpRequest.newBuilder(URI.create(url + "/work?late"))
                        .header(Pass.HEADER, "http")
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        Fleet.awaitWaiting(agent, 1);
        assertThat(ran).containsExactly("guest");
        pause.release();
        assertThat(late.join().statusCode()).isEqualTo(200);
    }

    @Test
    void aFailedRequestLeavesTheGate() throws Exception {
        assertThat(Http.get(url + "/fail?a").status()).isEqualTo(500);
        fleet.assertDrains("http");
    }

    @Test
    void withNoCoordinatorRequestsTakeNoPass() throws Exception {
        Fleetpoint inert = Fleetpoint.builder().start();
        var reply = Fleet.getLater("http://127.0.0.1:" + serve(inert) + "/later?a");
        Runnable answer = answers.take();
        assertThat(inert.gates()).extracting(GateFigures::inside).containsExactly(0);
        answer.run();
        assertThat(reply.join().status()).isEqualTo(200);
    }

    private HttpResponse<String> get(HttpClient client, String path) throws Exception {
        return client.send(
                HttpRequest.newBuilder(URI.create(url + path)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
