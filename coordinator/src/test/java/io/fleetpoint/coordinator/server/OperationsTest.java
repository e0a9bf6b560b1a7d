package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.proto.Link;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Goodbye;
import io.fleetpoint.proto.link.Ticket;
import io.fleetpoint.proto.link.ToAgent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsTest {
    private static final String PAUSE = "{'selector':'name=a','gates':['work'],'lease':'1m'}";

    private static TestServer server;
    private static FakeAgent agent;

    @BeforeAll
    static void start(@TempDir Path directory) {
        server = new TestServer(directory);
        agent = FakeAgent.join(server, "a");
    }

    @AfterAll
    static void stop() {
        agent.close();
        server.close();
    }

    @Test
    void aPauseIsTakenRenewedAndReleasedWithItsReceipt() {
        var hold = server.post("/v1/pauses", "{'selector':'name=a','gates':['work'],'name':'db/nightly'}")
                .expect(201);
        String operation = hold.header("Location");

        assertThat(hold.at("/participants/0")).isEqualTo("a");
        assertThat(server.get(operation + "/result").problem(409)).contains("is held");
        assertThat(server.post("/v1/pauses/db%2Fnightly/renew", "").expect(200).at("/id"))
                .isEqualTo(hold.at("/id"));
        var receipt =
                server.post("/v1/pauses/" + hold.at("/id") + "/release", "").expect(200);
        assertThat(receipt.at("/verdict")).isEqualTo("intact");
        assertThat(receipt.at("/agents/0/name")).isEqualTo("a");
        assertThat(server.get(operation + "/result").json()).isEqualTo(receipt.json());
        assertThat(server.get(operation).at("/agents/0/state")).isEqualTo("intact");
        assertThat(server.get(operation).at("/requestedBy")).isEqualTo("127.0.0.1");
        server.post("/v1/pauses/" + hold.at("/id") + "/renew", "").problem(409);
    }

    @Test
    void aCancelledPauseIsNotIntact() {
        var hold = server.post("/v1/pauses", PAUSE).expect(201);

        assertThat(server.send("DELETE", hold.header("Location"), "")
                        .expect(200)
                        .at("/state"))
                .isEqualTo("cancelled");
        assertThat(server.post("/v1/pauses/" + hold.at("/id") + "/release", "")
                        .expect(200)
                        .at("/verdict"))
                .isEqualTo("broken");
    }

    @Test
    void aFailedDrainNamesItsStragglers() {
        try (FakeAgent slow = FakeAgent.join(server, "slow")) {
            slow.busy = true;
            var refusal = server.post("/v1/pauses", "{'selector':'name=slow','gates':['*'],'drainTimeout':'50ms'}")
                    .expect(409);

            assertThat(refusal.at("/stragglers/0/thread")).isEqualTo("teller");
        }
    }

    @Test
    void aPauseWhoseCallerHangsUpIsNeverHeld() throws IOException {
        try (FakeAgent slow = FakeAgent.join(server, "abandoned")) {
            slow.busy = true;
            String body =
                    "{'selector':'name=abandoned','gates':['*'],'drainTimeout':'1m','name':'left'}".replace('\'', '"');
            try (Socket caller = new Socket(
                    InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort())) {
                caller.getOutputStream()
                        .write(("POST /v1/pauses HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length()
                                        + "\r\n\r\n" + body)
                                .getBytes(StandardCharsets.UTF_8));
                slow.awaitFrame(ToAgent::hasClose);
                // The server closes its end only once it has seen ours close.
                caller.shutdownOutput();
                assertThat(caller.getInputStream().read()).isEqualTo(-1);
            }
            server.get("/healthz").expect(200);
            slow.busy = false;

            assertThat(server.get("/v1/operations/left?wait=20s").at("/verdict"))
                    .isEqualTo("aborted");
        }
    }

    @Test
    void anIdempotencyKeyReturnsTheSameOperation() {
        String body = "{'type':'force-safepoint','selector':'name=a'}";
        var first = server.post("/v1/operations?wait=20s", body, "Idempotency-Key", "once")
                .expect(200);
        var again =
                server.post("/v1/operations", body, "Idempotency-Key", "once").expect(200);

        assertThat(first.at("/state")).isEqualTo("succeeded");
        assertThat(again.json()).isEqualTo(first.json());
        assertThat(server.get(first.header("Location") + "/result?agent=a")
                        .expect(200)
                        .at("/accounts/0/name"))
                .isEqualTo("a");
        assertThat(server.get(first.header("Location") + "/result?agent=z").problem(404))
                .contains("'z'");
        assertThat(server.get(first.header("Location") + "/result?format=text").problem(400))
                .contains("only as json");
        assertThat(server.get("/v1/operations?type=force-safepoint&limit=1").at("/operations/0/id"))
                .isEqualTo(first.at("/id"));
    }

    @Test
    void aLargeDumpIsUploadedCheckedAndStreamedBack() throws Exception {
        byte[] payload = FakeAgent.dump(10_000);
        var answer = server.send(
                "POST",
                "/v1/thread-dumps?selector=name%3Da&format=jstack&timeout=30s",
                HttpRequest.BodyPublishers.noBody());
        Ticket ticket = agent.nextRun();
        agent.finish(ticket);

        assertThat(agent.upload(ticket, payload, new byte[1]).problem(400)).contains(Link.CHECKSUM_HEADER);
        agent.upload(ticket, payload, payload).expect(204);

        var dump = answer.join().expect(200);
        assertThat(Long.parseLong(dump.header("Content-Length")))
                .as("more than is kept in memory")
                .isGreaterThan(256 << 10);
        assertThat(dump.text().lines().filter(line -> line.startsWith("\"worker-")))
                .hasSize(10_000);
        assertThat(server.get(dump.header("Location") + "/result").expect(200).at("/groups/0/count"))
                .isEqualTo("10000");
        assertThat(server.get(dump.header("Location") + "/result?agent=z").problem(404))
                .contains("'z'");
        agent.upload(ticket, payload, payload).problem(410);
    }

    @Test
    void paramsMayBeJsonScalars() throws InterruptedException {
        var queued = server.post(
                        "/v1/operations",
                        "{'type':'thread-dump','selector':'name=a','params':{'locks':true,'thread':7}}")
                .expect(202);

        assertThat(queued.at("/params/locks")).isEqualTo("true");
        assertThat(queued.at("/params/thread")).isEqualTo("7");
        agent.send(FromAgent.newBuilder()
                .setDone(Done.newBuilder().setTicket(agent.nextRun()).setOutcome(Done.Outcome.FAILED)));
        assertThat(server.get(queued.header("Location") + "?wait=20s").at("/state"))
                .isEqualTo("failed");
    }

    @Test
    void aDumpOfNobodyIsAConflictThatSaysWhy() {
        assertThat(server.post("/v1/thread-dumps?selector=app%3Dbnak", "").problem(409))
                .contains("app=bnak");
    }

    @Test
    void aVanishedAgentIsLostUntilItIsForgotten() {
        FakeAgent.join(server, "gone").close();
        await().until(() -> server.get("/v1/agents?selector=name%3Dgone")
                .at("/agents/0/state")
                .equals("lost"));

        assertThat(server.send("DELETE", "/v1/agents/gone", "").expect(200).at("/agents/0/name"))
                .isEqualTo("gone");
        assertThat(server.get("/v1/agents?selector=name%3Dgone").json().get("agents"))
                .isEmpty();
    }

    @Test
    void anAgentThatGivesItsLastWordLeavesTheRoster() {
        try (FakeAgent leaver = FakeAgent.join(server, "leaver")) {
            leaver.send(FromAgent.newBuilder()
                    .setGoodbye(Goodbye.newBuilder().setFinality(Goodbye.Finality.EMPTY_FOR_GOOD)));
            leaver.awaitFrame(frame -> frame.getPong().getDismissed());
        }
        await().until(() -> server.get("/v1/agents?selector=name%3Dleaver")
                .json()
                .get("agents")
                .isEmpty());
    }

    @Test
    void aBadPeerLosesOnlyItsOwnConnection() throws Exception {
        try (FakeAgent silent = new FakeAgent(server, "silent");
                FakeAgent text = new FakeAgent(server, "text");
                FakeAgent garbled = new FakeAgent(server, "garbled");
                FakeAgent huge = new FakeAgent(server, "huge")) {
            var unusedText = text.socket.sendText("hello", true);
            var unusedGarbled = garbled.socket.sendBinary(ByteBuffer.wrap(new byte[] {-1, -1, -1}), true);
            var unusedHuge = huge.socket.sendBinary(ByteBuffer.allocate(Link.MAX_FRAME_BYTES + 1), true);

            assertThat(text.closed.get(30, TimeUnit.SECONDS)).isEqualTo(1003);
            garbled.closed.get(30, TimeUnit.SECONDS);
            assertThat(garbled.heard).anyMatch(ToAgent::hasRefusal);
            huge.closed.get(30, TimeUnit.SECONDS);
            assertThat(huge.heard).as("the core never saw the frame").isEmpty();
            assertThat(silent.closed.get(30, TimeUnit.SECONDS)).isEqualTo(1008);
        }
        assertThat(agent.closed).isNotDone();
    }
}
