package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Patience;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CoordinatorKilledIT {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LEASE = Duration.ofSeconds(5);
    /** What a busy machine may add between a deadline and the next piece of work. */
    private static final Duration SLACK = Duration.ofSeconds(3);

    @RegisterExtension
    static final Lab lab = new Lab();

    private EveryStep pauses;
    private Coordinator coordinator;
    private long closedByNanos;

    @BeforeEach
    void startAWorkerForEachStep() throws IOException {
        coordinator = Coordinator.start(lab);
        pauses = new EveryStep((name, commands) -> Worker.launch(lab, coordinator, name, commands));
    }

    @Test
    void whileItStaysDownWorkersResumeByTheirDeadlineAndARestartEndsEveryPause() throws Exception {
        Hold hold = killInEveryStep(Map.of("drainTimeout", DRAIN_TIMEOUT.toString(), "lease", LEASE.toString()));
        long killedNanos = System.nanoTime();

        long latestNanos = closedByNanos + DRAIN_TIMEOUT.plus(LEASE).plus(SLACK).toNanos();
        pauses.workers.forEach(
                (step, worker) -> assertThat(worker.ledger("enter").awaitWorkAfter(killedNanos))
                        .as("when the worker that was %s went on", step)
                        .isLessThan(latestNanos));
        assertThat(hold.untilNanos()).as("a promise that outlasts the kill").isGreaterThan(killedNanos);
        pauses.workers.get(Step.HELD).ledger("enter").assertNoWorkBetween(hold.fromNanos(), hold.untilNanos());
        pauses.workers.get(Step.HELD).process().awaitOutput("outcome EXPIRED");

        Rest rest = coordinator.launch().awaitReady().rest();
        pauses.assertPausesThatNeverHeldHaveFailed(rest);
        rest.awaitEnd(pauses.ids.get(Step.RESUMING));
        assertThat(Json.text(rest.awaitEnd(hold.id()), "state")).isNotEqualTo("succeeded");
        assertThat(Json.text(rest.release(hold.id()), "verdict")).isEqualTo("broken");
        pauses.assertEveryWorkerCanBePausedAgain(rest);
        coordinator.process().assertNoStackTrace();
    }

    @Test
    void afterAQuickRestartTheHoldGoesOnAndTheOtherPausesEndLongBeforeTheirDeadline() throws Exception {
        Hold hold = killInEveryStep(Map.of());

        Rest rest = coordinator.launch().awaitReady().rest();
        pauses.workers.values().forEach(Worker::awaitJoined);

        pauses.assertOnlyTheHoldGoesOn(rest, hold);
        pauses.assertEveryWorkerCanBePausedAgain(rest);
        coordinator.process().assertNoStackTrace();
    }

    private Hold killInEveryStep(Map<String, String> times) {
        Hold hold = pauses.reach(coordinator.rest(), times);
        closedByNanos = System.nanoTime();

        coordinator.process().kill();

        pauses.unanswered.forEach(request ->
                assertThat(request).as("a request that the kill cut off").failsWithin(Patience.LIMIT));
        return hold;
    }
}
