package io.fleetpoint.coordinator.server;

import static io.fleetpoint.coordinator.server.TokenServer.as;
import static io.fleetpoint.coordinator.server.TokenServer.token;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.ToAgent;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LimitsTest {
    private static final long SEED = Long.getLong("limits.seed", 1);
    private static final int REQUESTS = Integer.getInteger("limits.requests", 400);

    @TempDir
    Path folder;

    @Test
    void requestsAroundEveryLimitUnderEveryTokenLeaveANodeThatStartsAgainWithAllItAccepted() throws IOException {
        Random random = new Random(SEED);
        EdgeRequests requests = new EdgeRequests(random);
        Set<Integer> statuses = new HashSet<>();
        Set<String> accepted = new HashSet<>();
        try (TestServer server = TokenServer.start(folder);
                FakeAgent mine = FakeAgent.join(server, "mine", token("agent"));
                FakeAgent theirs = FakeAgent.join(server, "theirs", token("agent"))) {
            for (int i = 0; i < REQUESTS; i++) {
                String caller = TokenServer.CALLERS.get(random.nextInt(TokenServer.CALLERS.size()));
                TestServer.Answer answer = send(server, requests.next(), caller);
                statuses.add(answer.status());

                assertThat(answer.status())
                        .as("request %d: %s", i, answer.text())
                        .isLessThan(500);
                if (caller.startsWith("scoped-")) {
                    assertThat(answer.text()).as("request %d", i).doesNotContain("theirs");
                }
                if (!answer.header("Location").isEmpty()) {
                    accepted.add(answer.header("Location"));
                }
                if (answer.status() == 201) {
                    server.post("/v1/pauses/" + answer.at("/id") + "/release", "", as(caller))
                            .expect(200);
                }
            }
            assertThat(List.of(mine.closed, theirs.closed)).noneMatch(closed -> closed.isDone());
        }

        assertThat(statuses).contains(200, 201, 202, 400, 403, 404, 409);
        try (TestServer restarted = TokenServer.start(folder)) {
            accepted.forEach(
                    path -> restarted.send("GET", path, "", as("viewer")).expect(200));
        }
    }

    private static TestServer.Answer send(TestServer server, EdgeRequests.Drawn request, String caller) {
        List<String> headers = new ArrayList<>(List.of(as(caller)));
        if (!request.key().isEmpty()) {
            headers.addAll(List.of("Idempotency-Key", request.key()));
        }
        return server.send(request.method(), request.path(), request.body(), headers.toArray(String[]::new));
    }

    @Test
    void aSelectorThatOutgrowsTheLimitIsRefusedBeforeItReachesTheLog() throws IOException {
        String grows = EdgeRequests.selector("app=bank", "k%d in(a,b)", 4096);
        String full = EdgeRequests.selector("app=bank", "!k%d", 4093);
        try (TestServer server = TokenServer.start(folder)) {
            for (String fields : List.of(
                    "'selector': '%s'",
                    "'selector': '*', 'ignoreLost': '%s'", "'selector': '*', 'expect': {'%s': 1}")) {
                assertThat(server.post("/v1/pauses", "{'gates': ['*'], " + fields.formatted(grows) + "}", as("admin"))
                                .problem(400))
                        .contains("4096");
            }
            assertThat(server.post(
                                    "/v1/thread-dumps?selector=" + EdgeRequests.encode(full),
                                    "",
                                    as("scoped-diagnostics"))
                            .problem(400))
                    .contains("4096", "token");
            server.send("GET", "/v1/agents?selector=" + EdgeRequests.encode(full), "", as("scoped-viewer"))
                    .expect(200);

            assertThat(server.send("GET", "/v1/operations", "", as("admin"))
                            .json()
                            .get("operations"))
                    .isEmpty();
        }
    }

    @Test
    void aLoneNodeThatMeetsABugLeadsAgainInANewTerm() {
        try (TestServer server = new TestServer(folder)) {
            long term = server.get("/v1/cluster").json().get("term").asLong();

            server.tell(new Event.Asked(1, new Request.Submit(null, null, 0)));

            await().until(() -> server.get("/v1/cluster").json().get("term").asLong() > term);
            await().until(() -> server.post("/v1/operations", "{'type': 'gc', 'selector': '*'}")
                            .status()
                    == 202);
        }
    }

    @Test
    void largeBodiesThatWaitShareALimitWhichSparesSmallRequestsAndPauses() {
        String padded = "{\"type\": \"action\", \"selector\": \"*\", \"params\": {\"name\": \"x\"}"
                + " ".repeat(1_000_000) + "}";
        try (TestServer server = new TestServer(folder);
                FakeAgent agent = FakeAgent.join(server, "mine")) {
            List<CompletableFuture<TestServer.Answer>> waiting = Stream.generate(() ->
                            server.send("POST", "/v1/operations?wait=50s", HttpRequest.BodyPublishers.ofString(padded)))
                    .limit(17)
                    .toList();

            await().until(() -> waiting.stream().anyMatch(CompletableFuture::isDone));
            assertThat(waiting.stream()
                            .filter(CompletableFuture::isDone)
                            .findAny()
                            .orElseThrow()
                            .join()
                            .problem(429))
                    .contains("large requests");
            server.get("/v1/agents").expect(200);
            server.post("/v1/pauses", padded).problem(400);

            await().until(() -> {
                agent.heard.stream()
                        .filter(ToAgent::hasRun)
                        .forEach(run -> agent.send(FromAgent.newBuilder()
                                .setDone(
                                        Done.newBuilder().setTicket(run.getRun().getTicket()))));
                return waiting.stream().allMatch(CompletableFuture::isDone);
            });
            await().until(() -> server.post("/v1/operations", padded).status() == 202);
        }
    }

    /** Version 0.1.0 wrote this directory, and could not start on it: a token's scope took a selector past the limit. */
    @Test
    void aDirectoryWithAnOverlongSelectorInItsLogOpens() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(LimitsTest.class.getResourceAsStream("overlong-selector.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve("data").resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }

        try (TestServer server = TokenServer.start(folder)) {
            TestServer.Answer operation = server.send("GET", "/v1/operations/2?wait=30s", "", as("admin"));

            assertThat(operation.at("/selector")).hasSizeGreaterThan(4096);
            assertThat(operation.at("/state")).isIn("failed", "expired");
            server.send("GET", "/v1/operations", "", as("scoped-viewer")).expect(200);
        }
    }
}
