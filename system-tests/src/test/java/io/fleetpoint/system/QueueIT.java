package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.EventStream;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The queue as callers of three nodes see it. Each worker knows only one node, so most go through a follower. */
@Tag("real-parts")
class QueueIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorCluster cluster;

    @BeforeAll
    static void startThreeNodes() throws IOException {
        Path config = Files.writeString(workspace.directory().resolve("server.yaml"), """
            schedules:
              - every: 2s
                operation: {type: action, selector: app=cron, params: {name: note, token: tick}}
            """);
        cluster = CoordinatorCluster.start(workspace, 3, "--config", config.toString());
        cluster.nodes().forEach(CoordinatorProcess::awaitReady);
    }

    private static RestClient node(int i) {
        return cluster.nodes().get(i % 3).rest();
    }

    private static List<Worker> workers(String app, String... commands) throws IOException {
        List<Worker> workers = new ArrayList<>();
        for (CoordinatorProcess node : cluster.except(cluster.leader())) {
            workers.add(Worker.launch(workspace, node, app + "-" + (workers.size() + 1), commands));
        }
        workers.forEach(Worker::awaitJoined);
        return workers;
    }

    private static CompletableFuture<RestResponse> submit(int node, String wait, Map<String, ?> request) {
        return node(node).send("POST", "/v1/operations?wait=" + wait, Json.write(request));
    }

    @Test
    void aThousandEqualRequestsBecomeOneOperationAndEveryCallerGetsItsResult() throws Exception {
        List<Worker> workers = workers("busy", "actions");
        HeldPause hold = node(0).pause(RestClient.pauseOf("busy"));
        Map<String, ?> request = Map.of(
                "type",
                "action",
                "selector",
                "app=busy",
                "dedupKey",
                "once",
                "params",
                Map.of("name", "note", "token", "t"));
        String id = submit(0, "0s", request).join().expect(202).text("id");

        List<CompletableFuture<RestResponse>> answers =
                IntStream.range(0, 1000).mapToObj(i -> submit(i, "5m", request)).toList();
        until("all have joined", () -> node(1).operation(id).get("requests").asInt() == 1001);
        node(2).releaseIntact(hold.id());

        for (CompletableFuture<RestResponse> answer : answers) {
            JsonNode operation = answer.join().expect(200).json();
            assertThat(Json.text(operation, "id")).isEqualTo(id);
            assertThat(Json.column(operation, "agents", "state")).containsExactly("succeeded", "succeeded");
        }
        for (Worker worker : workers) {
            assertThat(worker.notes()).containsExactly("t/1");
        }
    }

    @Test
    void tenDifferentSafepointOperationsThatQueueTogetherShareOneStop() throws Exception {
        List<Worker> workers = workers("shared", "actions", "hooks");
        HeldPause hold = node(0).pause(RestClient.pauseOf("shared"));
        List<String> ids = IntStream.range(0, 10)
                .mapToObj(i -> submit(
                        i,
                        "0s",
                        Map.of(
                                "type",
                                "action",
                                "selector",
                                "app=shared",
                                "mode",
                                "safepoint",
                                "params",
                                Map.of("name", "note", "token", "t" + i))))
                .map(answer -> answer.join().expect(202).text("id"))
                .toList();

        node(1).releaseIntact(hold.id());

        List<JsonNode> ended = ids.stream().map(node(2)::awaitEnd).toList();
        assertThat(ended).extracting(operation -> Json.text(operation, "state")).containsOnly("succeeded");
        TreeMap<Long, Double> heldMillis = new TreeMap<>();
        ended.forEach(operation -> heldMillis.put(
                operation.required("safepointId").asLong(),
                operation.requiredAt("/timings/heldMillis").asDouble()));
        assertThat(heldMillis.headMap(heldMillis.lastKey()).values())
                .as("a stop leaves operations for the next only once it has stood for a second")
                .allMatch(millis -> millis >= 1000);
        for (Worker worker : workers) {
            assertThat(worker.notes()).hasSize(10).doesNotHaveDuplicates();
            assertThat(worker.process().out().lines().filter("hook onPause"::equals))
                    .as("the pause, and each stop")
                    .hasSize(1 + heldMillis.size());
        }
    }

    @Test
    void aFollowerServesDumpsGcSchedulesAndGoodbyes() throws Exception {
        List<Worker> workers = workers("cron", "actions", "idle marker");
        CoordinatorProcess follower = cluster.except(cluster.leader()).get(0);

        JsonNode dump = follower.rest()
                .post("/v1/thread-dumps?selector=app%3Dcron")
                .expect(200)
                .json();
        assertThat(Json.column(dump, "agents", "name")).containsExactly("cron-1", "cron-2");

        ChildProcess gc = follower.cli("run", "gc", "-l", "app=cron", "--reason", "the heap is high")
                .exits(0);
        assertThat(gc.out()).contains("cron-1", "cron-2", "succeeded");
        JsonNode listed = follower.rest().get("/v1/operations?type=gc").json().at("/operations/0");
        assertThat(Json.text(listed, "reason")).isEqualTo("the heap is high");
        assertThat(Json.text(listed, "requestedBy")).isEqualTo("127.0.0.1");

        until("the schedule has run twice", () -> workers.get(0).notes().size() >= 2);

        workers.get(0).process().terminate();
        until("cron-1 has left", () -> follower.rest().agent("cron-1").isEmpty());
    }

    @Test
    void aStreamOfEventsResumesOnAnotherNode() throws Exception {
        Predicate<EventStream.Event> ours =
                event -> event.data().at("/operation/selector").asText().equals("app=watched");
        Predicate<EventStream.Event> last = ours.and(event -> event.kind().equals("operation-succeeded"));
        List<EventStream.Event> whole;
        try (EventStream events = new EventStream(cluster.node("a"), "")) {
            Worker.start(workspace, cluster.node("b"), "watched-1");
            node(2).releaseIntact(node(0).pause(RestClient.pauseOf("watched")).id());
            whole = events.until(last);
        }
        assertThat(whole).extracting(EventStream.Event::kind).contains("agent-joined");
        assertThat(whole)
                .filteredOn(ours)
                .extracting(EventStream.Event::kind)
                .containsExactly("operation-queued", "operation-running", "operation-held", "operation-succeeded");

        try (EventStream events =
                new EventStream(cluster.node("c"), whole.get(0).id())) {
            assertThat(events.until(last)).isEqualTo(whole.subList(1, whole.size()));
        }
    }
}
