package io.fleetpoint.system;

import static io.fleetpoint.system.PauseAssertions.LONG_ENOUGH_TO_WRITE;
import static io.fleetpoint.system.PauseAssertions.assertNo;
import static io.fleetpoint.system.PauseAssertions.assertNoWorkSince;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A caller hears yes only about its own hold. */
@Tag("real-parts")
class HoldersIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
    }

    @ParameterizedTest(name = "by name: {0}")
    @ValueSource(booleans = {false, true})
    void theGatesOfASharedPauseOpenOnlyWhenItsLastHolderReleases(boolean byName) throws Exception {
        String app = "shared-" + byName;
        Worker worker = Worker.start(workspace, coordinator, app + "-1", "enter");
        HeldPause first = rest.pause(RestClient.pauseOf(app, Map.of("name", app)));
        HeldPause second = rest.pause(RestClient.pauseOf(app, Map.of("name", app)));

        rest.releaseIntact(byName ? app : first.id());

        assertNoWorkSince(first.fromNanos(), LONG_ENOUGH_TO_WRITE, worker);
        assertThat(second.id()).isNotEqualTo(first.id());
        rest.renew(byName ? app : second.id());
        rest.releaseIntact(byName ? app : second.id());
        worker.awaitWork();
    }

    @Test
    void aHolderWhoRepeatsItsReleaseDoesNotReleaseAnother() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "repeating-1", "enter");
        HeldPause first = rest.pause(RestClient.pauseOf("repeating", Map.of("name", "repeating")));
        HeldPause second = rest.pause(RestClient.pauseOf("repeating", Map.of("name", "repeating")));
        rest.releaseIntact(first.id());

        JsonNode again = rest.send("POST", "/v1/pauses/" + first.id() + "/release", "", "Idempotency-Key", "another")
                .join()
                .expect(200)
                .json();

        assertNoWorkSince(second.fromNanos(), LONG_ENOUGH_TO_WRITE, worker);
        assertThat(again.path("repeated").asBoolean()).isTrue();
        rest.post("/v1/pauses/" + first.id() + "/renew").problem(409);
        assertThat(rest.releaseIntact(second.id()).path("repeated").asBoolean()).isFalse();
        worker.awaitWork();
    }

    @Test
    void aPostHookWhosePreHookFailedDoesNotGetTheLastBackupsReceipt() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "backup-1", "enter", "hooks");
        rest.pause(RestClient.pauseOf("backup", Map.of("name", "nightly")));
        rest.releaseIntact("nightly");
        worker.tell("veto");
        rest.post("/v1/pauses", RestClient.pauseOf("backup", Map.of("name", "nightly")))
                .expect(409);
        worker.awaitWork();

        assertThat(coordinator.cli("release", "nightly").exits(76).output()).contains("nightly");
    }

    @Test
    void aPostHookWhosePreHookNeverArrivedDoesNotGetTheLastBackupsReceipt() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "archive-1", "enter");
        rest.pause(RestClient.pauseOf("archive", Map.of("name", "weekly")));
        coordinator.cli("release", "weekly").exits(0);
        worker.awaitWork();

        assertThat(coordinator.cli("release", "weekly").exits(76).output()).contains("weekly");
        rest.post("/v1/pauses/weekly/renew").problem(409);
    }

    @Test
    void aHolderLeftOverFromALapsedPauseNeitherHearsYesNorEndsTheNextPauseOfThatName() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "lapsing-1", "enter");
        Map<String, Object> hourly = RestClient.pauseOf("lapsing", Map.of("name", "hourly"));
        HeldPause lapsed = rest.pause(
                RestClient.pauseOf("lapsing", Map.of("name", "hourly", "drainTimeout", "2s", "lease", "1s")));
        worker.awaitWork();
        rest.awaitEnd(lapsed.id());
        HeldPause next = rest.pause(hourly);

        assertNo(rest.post("/v1/pauses/hourly/release"));

        assertNoWorkSince(next.fromNanos(), LONG_ENOUGH_TO_WRITE, worker);
        rest.post("/v1/pauses/hourly/release");
        worker.awaitWork();
        rest.pause(hourly);
        rest.releaseIntact("hourly");
    }

    @ParameterizedTest(name = "by name: {0}")
    @ValueSource(booleans = {false, true})
    void aCommandWhosePauseAnOperatorReleasedExitsWith76ThoughOneWorkerIsStillResuming(boolean byName)
            throws Exception {
        String app = "overruled-" + byName;
        Worker quick = Worker.launch(workspace, coordinator, app + "-1", "enter");
        Worker.start(workspace, coordinator, app + "-2", "slow-resume 2000");
        quick.awaitJoined();
        ChildProcess caller =
                coordinator.pause(app, "echo running; read line", "--drain-timeout=1m", "--lease=10m", "--name=" + app);
        caller.awaitOutput("running\n");

        CompletableFuture<RestResponse> operator =
                rest.send("POST", "/v1/pauses/" + (byName ? app : rest.awaitPauseOf(app)) + "/release", "");
        quick.awaitWork();
        caller.send("");

        caller.exits(76);
        operator.join().expect(200);
    }
}
