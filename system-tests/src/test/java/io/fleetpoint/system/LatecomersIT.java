package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static io.fleetpoint.system.PauseAssertions.LONG_ENOUGH_TO_WRITE;
import static io.fleetpoint.system.PauseAssertions.assertNo;
import static io.fleetpoint.system.PauseAssertions.assertNoWorkSince;
import static io.fleetpoint.system.PauseAssertions.assertPausable;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.programs.WorkerMain;
import io.fleetpoint.system.support.EventStream;
import io.fleetpoint.system.support.LoadBalancer;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker that turns up during a safepoint, or after one, is held or spoils the answer. */
@Tag("real-parts")
class LatecomersIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
    }

    @Test
    void aWorkerThatJoinsAHoldWithNoneOfItsGatesBreaksIt() throws Exception {
        Worker old = Worker.start(workspace, coordinator, "renamed-1", "enter");
        HeldPause hold = rest.pause(RestClient.pauseOf("renamed", Map.of("gates", List.of(WorkerMain.GATE))));

        Worker.setUp(workspace, coordinator, "renamed-2")
                .with(WorkerMain.GATE_VARIABLE, "jobs")
                .start("enter")
                .awaitWork();

        assertThat(rest.post("/v1/pauses/" + hold.id() + "/renew").problem(409)).contains("renamed-2");
        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, old);
        JsonNode receipt = rest.release(hold.id());
        assertThat(Json.text(receipt, "verdict")).isEqualTo("broken");
        assertThat(Json.text(receipt, "detail")).contains("renamed-2");
    }

    @Test
    void aWorkerThatStartsDuringAnActionInSafepointModeIsHeldUntilItEnds() throws Exception {
        Worker first = Worker.start(workspace, coordinator, "migrating-1", "enter", "slow-action");
        String id = beginSlowAction(first);
        long begunNanos = System.nanoTime();

        Worker late = Worker.start(workspace, coordinator, "migrating-2", "enter");

        assertNoWorkSince(begunNanos, LONG_ENOUGH_TO_WRITE, first, late);
        first.tell("proceed");
        assertThat(Json.text(rest.awaitEnd(id), "state")).isEqualTo("succeeded");
        late.awaitWork();
    }

    @Test
    void anActionInSafepointModeDoesNotSucceedIfANewcomerWorkedDuringIt() throws Exception {
        Worker first = Worker.start(workspace, coordinator, "spoiled-1", "enter", "slow-action");
        String id = beginSlowAction(first);
        LoadBalancer balancer = workspace.loadBalancer(coordinator).stall();
        Worker late = launchUnheard("spoiled-2", balancer);

        balancer.restore();
        late.awaitJoined();
        first.tell("proceed");

        JsonNode operation = rest.awaitEnd(id);
        assertThat(Json.text(operation, "state")).as("%s", operation).isNotEqualTo("succeeded");
        assertThat(operation.toString()).contains("spoiled-2");
    }

    @Test
    void aWorkerThatWroteThroughAPauseUnheardCorrectsThatReceiptAndNoOtherWhenItJoins() throws Exception {
        Worker bystander = Worker.launch(workspace, coordinator, "bystander-1", "enter");
        Worker known = Worker.start(workspace, coordinator, "unheard-1", "enter");
        String before = assertPausable(rest, known);
        LoadBalancer balancer = workspace.loadBalancer(coordinator).stall();
        Worker unheard = launchUnheard("unheard-2", balancer);
        String ofAnotherApp = assertPausable(rest, bystander.awaitJoined());
        HeldPause hold = rest.pause(RestClient.pauseOf("unheard"));
        unheard.awaitWork();
        rest.releaseIntact(hold.id());

        try (EventStream events = new EventStream(coordinator, "")) {
            events.start();
            balancer.restore();
            unheard.awaitJoined();

            // The worker reports its earlier work in answer to its welcome, so the correction follows the join.
            List<EventStream.Event> heard = events.until(event -> event.kind().equals("receipt-corrected"));
            assertThat(heard.get(heard.size() - 1).data().toString()).contains(hold.id());
            JsonNode receipt = rest.receipt(hold.id());
            assertThat(Json.text(receipt, "verdict")).isEqualTo("unconfirmed");
            assertThat(Json.text(receipt, "detail")).contains("unheard-2");
        }
        assertNo(rest.post("/v1/pauses/" + hold.id() + "/release"));
        until(
                "the log names the receipt and the worker",
                () -> coordinator
                        .process()
                        .err()
                        .lines()
                        .anyMatch(line -> line.contains(hold.id()) && line.contains("unheard-2")));
        assertThat(rest.metric("fleetpoint_pauses_total", "\"unconfirmed\"")).isEqualTo(1);
        assertThat(Json.text(rest.receipt(before), "verdict")).isEqualTo("intact");
        assertThat(Json.text(rest.receipt(ofAnotherApp), "verdict")).isEqualTo("intact");
        assertPausable(rest, known, unheard);
    }

    /** Returns once it has given up waiting for a welcome, and works. */
    private static Worker launchUnheard(String name, LoadBalancer stalled) throws IOException {
        Worker worker = Worker.setUp(workspace, coordinator, name)
                .through(stalled)
                .with("FLEETPOINT_JOIN_TIMEOUT", "1s")
                .launch("enter");
        worker.awaitWork();
        return worker;
    }

    private static String beginSlowAction(Worker worker) {
        Map<String, Object> request = Map.of(
                "type",
                "action",
                "selector",
                "app=" + worker.app(),
                "mode",
                "safepoint",
                "gates",
                List.of("*"),
                "params",
                Map.of("name", "slow", "drainTimeout", "1m", "timeout", "2m"));
        String id = rest.post("/v1/operations", request).expect(202).text("id");
        worker.process().awaitOutput("action has begun");
        return id;
    }
}
