package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The caller is {@code fleetpoint pause -- COMMAND}, killed together with its command. */
@Tag("real-parts")
class CallerKilledIT {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration LEASE = Duration.ofSeconds(4);
    private static final Duration SLACK = Duration.ofSeconds(3);

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
    }

    @ParameterizedTest
    @EnumSource(names = {"PREPARING", "DRAINING", "SEALING"})
    void aPauseWhoseCallerDiedBeforeTheHoldIsGivenUp(PauseStep step) throws Exception {
        Worker worker = step.launchWorker(workspace, coordinator).awaitJoined();
        ChildProcess caller = pause(worker, "1m", "10m", "touch ran");
        step.awaitReached(worker);
        String id = rest.awaitPauseOf(worker.app());

        caller.kill();
        // A round trip, so that the coordinator has met the closed connection before the drain completes.
        rest.operation(id);
        worker.tell("proceed");

        JsonNode operation = rest.awaitEnd(id);
        // One that has closed nothing stays queued until its timeout, so that a retry could still take it up.
        String state = step == PauseStep.PREPARING ? "expired" : "failed";
        assertThat(Json.text(operation, "state")).as("%s", operation).isEqualTo(state);
        assertThat(Json.text(operation, "error")).contains("its caller");
        worker.awaitWork();
        assertThat(workspace.directory().resolve("ran")).doesNotExist();
    }

    @Test
    void aHoldWhoseCallerDiedLastsAsPromisedAndThenExpires() throws Exception {
        Worker worker = PauseStep.HELD.launchWorker(workspace, coordinator).awaitJoined();
        ChildProcess caller = pause(worker, DRAIN_TIMEOUT.toString(), LEASE.toString(), "echo running; read line");
        caller.awaitOutput("running\n");
        long heldNanos = System.nanoTime();
        HeldPause promise = rest.renew(rest.awaitPauseOf(worker.app()));

        caller.kill();
        long killedNanos = System.nanoTime();

        assertThat(worker.workLog("enter").awaitWorkAfter(heldNanos))
                .as("when the worker went on")
                .isGreaterThan(promise.untilNanos())
                .isLessThan(killedNanos + DRAIN_TIMEOUT.plus(LEASE).plus(SLACK).toNanos());
        assertThat(Json.text(rest.awaitEnd(promise.id()), "state")).isNotEqualTo("succeeded");
        assertThat(rest.post("/v1/pauses/" + promise.id() + "/renew").status()).isEqualTo(409);
        assertThat(Json.text(rest.release(promise.id()), "verdict")).isEqualTo("broken");
    }

    @Test
    void aReleaseWhoseCallerDiedIsCompleted() throws Exception {
        Worker worker = PauseStep.RESUMING.launchWorker(workspace, coordinator).awaitJoined();
        ChildProcess caller = pause(worker, "1m", "10m", "true");
        PauseStep.RESUMING.awaitReached(worker);
        assertThat(caller.isAlive())
                .as("the caller still waits for its receipt")
                .isTrue();

        caller.kill();
        worker.tell("proceed");

        worker.awaitWork();
        String id = rest.awaitPauseOf(worker.app());
        assertThat(Json.text(rest.awaitEnd(id), "state")).isEqualTo("succeeded");
        rest.releaseIntact(id);
    }

    private static ChildProcess pause(Worker worker, String drainTimeout, String lease, String script)
            throws IOException {
        return coordinator.pause(worker.app(), script, "--drain-timeout", drainTimeout, "--lease", lease);
    }
}
