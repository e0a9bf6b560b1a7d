package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.programs.WorkerMain;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PauseIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;
    private static Worker billing;
    private static Worker search;

    @BeforeAll
    static void startFleet() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
        billing = Worker.launch(workspace, coordinator, "billing-1", "enter");
        search = Worker.launch(workspace, coordinator, "search-1", "enter");
        billing.awaitJoined();
        search.awaitJoined();
    }

    @Test
    void aCommandRunsInsideTheHoldAndItsStatusIsPassedOn() throws Exception {
        ChildProcess caller = coordinator.pause(
                "billing",
                "echo \"pause $FLEETPOINT_PAUSE_ID runs\"; read line; exit 3",
                "--drain-timeout=1m",
                "--lease=10m",
                "--receipt=receipt.json");
        caller.awaitOutput(" runs\n");
        long heldNanos = System.nanoTime();
        search.awaitWork();
        billing.workLog("enter").assertNoWorkBetween(heldNanos, System.nanoTime());
        caller.send("");

        caller.exits(3);
        JsonNode receipt = Json.parse(Files.readString(workspace.directory().resolve("receipt.json")));
        assertThat(caller.out()).isEqualTo("pause " + Json.text(receipt, "id") + " runs\n");
        assertThat(caller.err()).contains("intact").doesNotContain("\u001b");
        assertThat(Json.text(receipt, "verdict")).isEqualTo("intact");
        assertThat(receipt.required("commandExit").asInt()).isEqualTo(3);
        billing.awaitWork();
    }

    @Test
    void theCallerRenewsForACommandThatOutlastsTheFirstDeadline() throws Exception {
        ChildProcess caller =
                coordinator.pause("billing", "echo running; sleep 5; echo finished; read line", "--lease=2500ms");
        caller.awaitOutput("running\n");
        long heldNanos = System.nanoTime();
        caller.awaitOutput("finished\n");
        billing.workLog("enter").assertNoWorkBetween(heldNanos, System.nanoTime());
        caller.send("");

        caller.exits(0);
    }

    @Test
    void aCancelledHoldIsReportedAsBrokenThoughTheCommandSucceeds() throws Exception {
        ChildProcess caller =
                coordinator.pause("billing", "echo running; read line", "--drain-timeout=1m", "--lease=10m");
        caller.awaitOutput("running\n");

        String id = rest.awaitPauseOf("billing");
        coordinator.cli("cancel", id).exits(0);
        billing.awaitWork();
        caller.send("");

        assertThat(caller.exits(76).err()).contains("broken");
        assertThat(Json.text(rest.awaitEnd(id), "state")).isEqualTo("cancelled");
    }

    @Test
    void separateProcessesShareANamedPause() throws Exception {
        coordinator
                .cli("pause -l app=billing --gate * --drain-timeout 1m --lease 10m --name nightly --detach".split(" "))
                .exits(0);
        long heldNanos = System.nanoTime();
        String id = rest.awaitPauseOf("billing");

        RestResponse again = rest.post("/v1/pauses", RestClient.pauseOf("billing", Map.of("name", "nightly")));
        assertThat(HeldPause.of(again).id()).isNotEqualTo(id);
        rest.releaseIntact(HeldPause.of(again).id());
        coordinator.cli("renew", "nightly").exits(0);
        billing.workLog("enter").assertNoWorkBetween(heldNanos, System.nanoTime());

        assertThat(coordinator.cli("release", "nightly").exits(0).output()).contains("intact");
        billing.awaitWork();
        assertThat(coordinator.cli("ops", id).exits(0).out()).contains("pause", "succeeded");
    }

    @Test
    void aReceiptAccountsForEachAgentAndCanBeAskedForAgain() {
        HeldPause hold = rest.pause(RestClient.pauseOf("billing", Map.of("selector", "app in (billing,search)")));
        long releasedNanos = System.nanoTime();

        JsonNode receipt = rest.releaseIntact(hold.id());

        assertThat(Json.column(receipt, "agents", "name")).containsExactlyInAnyOrder("billing-1", "search-1");
        assertThat(Json.column(receipt, "agents", "verdict")).containsOnly("intact");
        Json.elements(receipt, "agents")
                .forEach(agent -> assertThat(Json.texts(agent, "gates")).containsExactly(WorkerMain.GATE));
        JsonNode timings = receipt.required("timings");
        assertThat(timings.required("stoppedMillis").asDouble())
                .isGreaterThan((releasedNanos - hold.fromNanos()) / 1e6)
                .isGreaterThan(timings.required("reachingMillis").asDouble())
                .isGreaterThan(timings.required("heldMillis").asDouble())
                .isGreaterThan(timings.required("leavingMillis").asDouble());
        assertThat(rest.release(hold.id())).isEqualTo(receipt);
    }

    @Test
    void aPassThatNeverClosesFailsThePauseAndIsNamedWithItsStack() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "stuck-1", "enter", "keep-pass");

        RestResponse refusal = rest.post("/v1/pauses", RestClient.pauseOf("stuck", Map.of("drainTimeout", "500ms")));

        assertThat(refusal.problem(409)).contains("stuck-1");
        assertThat(Duration.ofNanos(refusal.receivedNanos() - refusal.sentNanos()))
                .isBetween(Duration.ofMillis(500), Duration.ofSeconds(5));
        JsonNode oldest = refusal.json().required("stragglers").required(0);
        assertThat(Json.text(oldest, "agent")).isEqualTo("stuck-1");
        assertThat(Json.text(oldest, "gate")).isEqualTo(WorkerMain.GATE);
        assertThat(Json.text(oldest, "thread")).isEqualTo("pass-keeper");
        assertThat(oldest.required("ageMillis").asLong()).isGreaterThanOrEqualTo(400);
        assertThat(Json.texts(oldest, "stack")).anyMatch(frame -> frame.contains("lingerInsideTheGate"));
        worker.awaitWork();

        ChildProcess caller = coordinator.pause("stuck", "touch ran", "--drain-timeout=500ms");
        assertThat(caller.exits(75).err()).contains("stuck-1", "pass-keeper", "lingerInsideTheGate");
        assertThat(workspace.directory().resolve("ran")).doesNotExist();
        worker.awaitWork();
    }

    @Test
    void aVetoRefusesThePauseBeforeAnythingCloses() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "replica-1", "hooks", "veto");

        assertThat(rest.post("/v1/pauses", RestClient.pauseOf("replica"))
                        .expect(409)
                        .text("detail"))
                .contains("replica-1", "the replica is behind");

        assertThat(worker.process().out()).contains("hook prepare").doesNotContain("hook onClosing");
    }

    @Test
    void aForcedSafepointRunsTheHooksInOrderAndIsLoggedAndMeasured() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "rehearsal-1", "hooks", "enter");
        double before = rest.metric("fleetpoint_stopped_seconds_count");

        JsonNode operation = coordinator
                .cli("run", "force-safepoint", "-l", "app=rehearsal", "-o", "json")
                .exits(0)
                .json();

        assertThat(Json.text(operation, "state")).isEqualTo("succeeded");
        assertThat(operation.at("/timings/stoppedMillis").asDouble()).isPositive();
        assertThat(worker.process().out())
                .containsSubsequence("hook onClosing", "hook onPause", "outcome RELEASED", "hook onResume");
        coordinator.process().awaitOutput("force-safepoint");
        assertThat(coordinator.process().output().lines().filter(line -> line.contains("force-safepoint")))
                .singleElement()
                .asString()
                .containsIgnoringCase("since last")
                .containsIgnoringCase("reaching")
                .containsIgnoringCase("leaving")
                .containsIgnoringCase("total");
        assertThat(rest.metric("fleetpoint_stopped_seconds_count")).isEqualTo(before + 1);
        assertThat(rest.metric("fleetpoint_operations_total", "\"force-safepoint\"", "\"succeeded\""))
                .isEqualTo(1);
        worker.awaitWork();
    }

    @Test
    void metricsShowTheWorkThatWaitsInAHold() {
        HeldPause hold = rest.pause(RestClient.pauseOf("search"));
        until("waiting work is counted", () -> rest.metric("fleetpoint_gate_waiting", "app=\"search\"") == 1);
        rest.releaseIntact(hold.id());

        assertThat(rest.metric("fleetpoint_leader")).isEqualTo(1);
        assertThat(rest.metric("fleetpoint_term")).isPositive();
        assertThat(rest.metric("fleetpoint_agents", "state=\"connected\"")).isGreaterThanOrEqualTo(2);
        assertThat(rest.metric("fleetpoint_reaching_seconds_sum")).isPositive();
        assertThat(rest.get("/metrics").body())
                .contains(
                        "fleetpoint_queue_depth",
                        "fleetpoint_queue_oldest_seconds",
                        "fleetpoint_requests_merged_total",
                        "fleetpoint_gate_refused_total",
                        "fleetpoint_gate_oldest_pass_seconds")
                .doesNotContain("search-1");
    }
}
