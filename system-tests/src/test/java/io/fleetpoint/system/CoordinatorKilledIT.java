package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("real-parts")
class CoordinatorKilledIT {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LEASE = Duration.ofSeconds(5);
    /** What a busy machine may add between a deadline and the next piece of work. */
    private static final Duration SLACK = Duration.ofSeconds(3);

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private PausesInEveryStep pauses;
    private CoordinatorProcess coordinator;
    private long closedByNanos;

    @BeforeEach
    void startAWorkerForEachStep() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        pauses = new PausesInEveryStep((name, commands) -> Worker.launch(workspace, coordinator, name, commands));
    }

    @Test
    void whileItStaysDownWorkersResumeByTheirDeadlineAndARestartEndsEveryPause() throws Exception {
        HeldPause hold = killInEveryStep(Map.of("drainTimeout", DRAIN_TIMEOUT.toString(), "lease", LEASE.toString()));
        long killedNanos = System.nanoTime();

        long latestNanos = closedByNanos + DRAIN_TIMEOUT.plus(LEASE).plus(SLACK).toNanos();
        pauses.workers.forEach(
                (step, worker) -> assertThat(worker.workLog("enter").awaitWorkAfter(killedNanos))
                        .as("when the worker that was %s went on", step)
                        .isLessThan(latestNanos));
        assertThat(hold.untilNanos()).as("a promise that outlasts the kill").isGreaterThan(killedNanos);
        pauses.workers.get(PauseStep.HELD).workLog("enter").assertNoWorkBetween(hold.fromNanos(), hold.untilNanos());
        pauses.workers.get(PauseStep.HELD).process().awaitOutput("outcome EXPIRED");

        RestClient rest = coordinator.launch().awaitReady().rest();
        pauses.assertPausesThatNeverHeldHaveFailed(rest);
        rest.awaitEnd(pauses.ids.get(PauseStep.RESUMING));
        assertThat(Json.text(rest.awaitEnd(hold.id()), "state")).isNotEqualTo("succeeded");
        assertThat(Json.text(rest.release(hold.id()), "verdict")).isEqualTo("broken");
        pauses.assertEveryWorkerCanBePausedAgain(rest);
        coordinator.process().assertNoStackTrace();
    }

    @Test
    void afterAQuickRestartTheHoldGoesOnAndTheOtherPausesEndLongBeforeTheirDeadline() throws Exception {
        HeldPause hold = killInEveryStep(Map.of());

        RestClient rest = coordinator.launch().awaitReady().rest();
        pauses.workers.values().forEach(Worker::awaitJoined);

        pauses.assertOnlyTheHoldGoesOn(rest, hold);
        pauses.assertEveryWorkerCanBePausedAgain(rest);
        coordinator.process().assertNoStackTrace();
    }

    private HeldPause killInEveryStep(Map<String, String> times) {
        HeldPause hold = pauses.reach(coordinator.rest(), times);
        closedByNanos = System.nanoTime();

        coordinator.process().kill();

        pauses.unanswered.forEach(request ->
                assertThat(request).as("a request that the kill cut off").failsWithin(Await.LIMIT));
        return hold;
    }
}
