package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The heavy operations, through a coordinator whose heap is smaller than what passes through it. */
@Tag("real-parts")
class CatalogueIT {
    private static final long COORDINATOR_HEAP = 64 << 20;

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void start() throws IOException {
        coordinator = new CoordinatorProcess(workspace)
                .with("_JAVA_OPTIONS", "-Xmx" + COORDINATOR_HEAP)
                .launch()
                .awaitReady();
        rest = coordinator.rest();
    }

    @Test
    void aHeapDumpLargerThanTheCoordinatorsHeapReachesASlowClientWholeWhileOthersArePaused() throws Exception {
        Worker other = Worker.launch(workspace, coordinator, "other-1", "enter");
        Worker fat = Worker.start(workspace, coordinator, "open-1", "shop leak");
        other.awaitJoined();
        String id = rest.post("/v1/operations", Map.of("type", "heap-dump", "selector", "name=open-1"))
                .expect(202)
                .text("id");
        do {
            pause(other);
        } while (!rest.operation(id).has("endedAt"));
        JsonNode facts =
                rest.get("/v1/operations/" + id + "/result").expect(200).json().at("/agents/0/facts");
        assertThat(facts.path("bytes").asLong()).as("%s", rest.operation(id)).isGreaterThan(COORDINATOR_HEAP);
        assertThat(fat.scratch()).isEmptyDirectory();

        HttpURLConnection slow =
                (HttpURLConnection) URI.create(coordinator.url() + "/v1/operations/" + id + "/result?format=file")
                        .toURL()
                        .openConnection();
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        try (InputStream in = slow.getInputStream()) {
            for (int i = 0; i < 5; i++) {
                digest.update(in.readNBytes(1 << 20));
                pause(other);
            }
            in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        }
        assertThat(HexFormat.of().formatHex(digest.digest()))
                .isEqualTo(Json.text(facts, "sha256"))
                .isEqualTo(slow.getHeaderField("Fleetpoint-Sha256"));

        Path saved = workspace.directory().resolve("saved.hprof");
        coordinator.cli("result", id, "--file", saved.toString()).exits(0);
        try (InputStream in = Files.newInputStream(saved)) {
            assertThat(new String(in.readNBytes(12), StandardCharsets.US_ASCII)).isEqualTo("JAVA PROFILE");
        }
        assertThat(saved).hasSize(facts.path("bytes").asLong());
        Files.delete(saved);

        Files.write(
                coordinator
                        .dataDirectory()
                        .resolve("results/" + id + "/"
                                + Json.text(rest.agent("open-1").orElseThrow(), "instanceId") + ".payload"),
                new byte[] {1});
        assertThat(coordinator
                        .cli("result", id, "--file", saved.toString())
                        .exits(1)
                        .err())
                .contains("checksum");
        assertThat(saved).doesNotExist();
        assertThat(coordinator
                        .cli("run", "heap-dump", "-l", "name=other-1")
                        .exits(1)
                        .out())
                .contains("FLEETPOINT_ALLOW");
    }

    @Test
    void aHistogramAgainstAnEarlierOneShowsTheLeakAndWhoHasIt() throws Exception {
        Worker leaking = Worker.launch(workspace, coordinator, "leaky-2");
        Worker.start(workspace, coordinator, "leaky-1");
        leaking.awaitJoined();
        String before = run("class-histogram", "app=leaky", Map.of());
        leaking.tell("shop leak");
        String after = run("class-histogram", "app=leaky", Map.of());

        JsonNode change = rest.get("/v1/operations/" + after + "/result?against=" + before)
                .expect(200)
                .json();

        assertThat(Json.elements(change, "classes")
                        .filter(row -> Json.text(row, "name").endsWith("Shop$Basket")))
                .singleElement()
                .satisfies(row -> assertThat(row.path("instancesChange").asInt() + " in " + Json.text(row, "largestIn"))
                        .isEqualTo("1500 in leaky-2"));
        assertThat(coordinator
                        .cli("result", after, "--against", before)
                        .exits(0)
                        .out())
                .containsPattern("\\+9\\d\\.\\d MiB  \\[B  \\(most in leaky-2\\)");
        assertThat(coordinator
                        .cli("result", run("jcmd", "app=leaky", Map.of("command", "VM.version")))
                        .exits(0)
                        .out())
                .containsSubsequence("== leaky-1", "JDK", "== leaky-2", "JDK");
        assertThat(rest.get("/v1/operations/" + run("find-deadlocks", "app=leaky", Map.of()) + "/result")
                        .json()
                        .required("deadlocks"))
                .isEmpty();
    }

    @Test
    void anExitIsAcknowledgedBeforeItHappens() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "openly-1");

        run("exit", "app=openly", Map.of("status", "3"));

        worker.process().exits(3);
    }

    @Test
    void inSafepointModeNoWorkRunsWhileTheSamplesAreTaken() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "still-1", "enter");
        worker.awaitWork();

        JsonNode dump = rest.post("/v1/thread-dumps?selector=app%3Dstill&mode=safepoint&samples=3&interval=100ms")
                .expect(200)
                .json();

        assertThat(Json.elements(dump, "groups")
                        .filter(group -> Json.text(group, "site").contains("GatedWork.")))
                .isNotEmpty()
                .allSatisfy(
                        group -> assertThat(group.required("frames").toString()).contains("agent.internal.gate"));
        worker.awaitWork();
    }

    @Test
    void withAWorkerFrozenRepeatedDumpsAllAnswerAndLeaveNothingBehindInTheCoordinator() throws Exception {
        Worker frozen = Worker.launch(workspace, coordinator, "cold-2");
        Worker.start(workspace, coordinator, "cold-1", "shop open");
        frozen.awaitJoined().process().freeze();
        List<Long> retained = new ArrayList<>();

        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < 60; i++) {
                JsonNode dump = rest.post("/v1/thread-dumps?selector=app%3Dcold&timeout=1s")
                        .expect(200)
                        .json();
                assertThat(Json.column(dump, "silent", "name")).contains("cold-2");
            }
            String histogram = workspace
                    .start(
                            "jcmd",
                            List.of(
                                    Jdk.CURRENT.tool("jcmd"),
                                    Long.toString(coordinator.process().pid()),
                                    "GC.class_histogram"))
                    .exits(0)
                    .out();
            assertThat(histogram).contains("core.VmThread");
            retained.add(histogram
                    .lines()
                    .filter(
                            line -> line.matches(
                                    ".*(core\\.stage\\.(Task|Bodies)|proto\\.dump\\.\\w+|coordinator\\.dump\\.\\w+|http\\.Call)"))
                    .mapToLong(line -> Long.parseLong(line.strip().split(" +", -1)[1]))
                    .sum());
        }

        assertThat(retained.get(1)).as("objects of dumps, tasks and requests").isLessThanOrEqualTo(retained.get(0) + 5);
    }

    private static String run(String type, String selector, Map<String, String> params) {
        RestResponse answer = rest.post(
                        "/v1/operations?wait=1m", Map.of("type", type, "selector", selector, "params", params))
                .expect(200);
        assertThat(answer.text("state")).as(answer.body()).isEqualTo("succeeded");
        return answer.text("id");
    }

    private static void pause(Worker worker) throws IOException {
        HeldPause hold = rest.pause(RestClient.pauseOf(worker.app()));
        worker.workLog("enter").assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
        rest.releaseIntact(hold.id());
        worker.awaitWork();
    }
}
