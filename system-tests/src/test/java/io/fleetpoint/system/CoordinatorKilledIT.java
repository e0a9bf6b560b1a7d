package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;
import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.system.harness.Answer;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Patience;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Five pauses of five apps are each kept in a different step, so that one kill finds a pause in every step. */
class CoordinatorKilledIT {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LEASE = Duration.ofSeconds(5);
    /** What a busy machine may add between a deadline and the next piece of work. */
    private static final Duration SLACK = Duration.ofSeconds(3);

    @RegisterExtension
    static final Lab lab = new Lab();

    private final Map<Step, Worker> workers = new EnumMap<>(Step.class);
    private final Map<Step, String> ids = new EnumMap<>(Step.class);
    private final List<CompletableFuture<Answer>> unanswered = new ArrayList<>();
    private Coordinator coordinator;
    private long closedByNanos;

    @BeforeEach
    void startAWorkerForEachStep() throws IOException {
        coordinator = Coordinator.start(lab);
        for (Step step : Step.values()) {
            workers.put(step, step.launchWorker(lab, coordinator));
        }
        workers.values().forEach(worker -> worker.awaitJoined().awaitWork());
    }

    @Test
    void whileItStaysDownWorkersResumeByTheirDeadlineAndARestartEndsEveryPause() throws Exception {
        Hold hold = killInEveryStep(Map.of("drainTimeout", DRAIN_TIMEOUT.toString(), "lease", LEASE.toString()));
        long killedNanos = System.nanoTime();

        long latestNanos = closedByNanos + DRAIN_TIMEOUT.plus(LEASE).plus(SLACK).toNanos();
        workers.forEach((step, worker) -> assertThat(worker.ledger("enter").awaitWorkAfter(killedNanos))
                .as("when the worker that was %s went on", step)
                .isLessThan(latestNanos));
        assertThat(hold.untilNanos()).as("a promise that outlasts the kill").isGreaterThan(killedNanos);
        workers.get(Step.HELD).ledger("enter").assertNoWorkBetween(hold.fromNanos(), hold.untilNanos());
        workers.get(Step.HELD).process().awaitOutput("outcome EXPIRED");

        Rest rest = coordinator.launch().awaitReady().rest();
        assertPausesThatNeverHeldHaveFailed(rest);
        rest.awaitEnd(ids.get(Step.RESUMING));
        assertThat(Json.text(rest.awaitEnd(hold.id()), "state")).isNotEqualTo("succeeded");
        assertThat(Json.text(rest.release(hold.id()), "verdict")).isEqualTo("broken");
        assertEveryWorkerCanBePausedAgain(rest);
    }

    @Test
    void afterAQuickRestartTheHoldGoesOnAndTheOtherPausesEndLongBeforeTheirDeadline() throws Exception {
        Hold hold = killInEveryStep(Map.of());

        Rest rest = coordinator.launch().awaitReady().rest();
        workers.values().forEach(Worker::awaitJoined);
        assertPausesThatNeverHeldHaveFailed(rest);
        workers.get(Step.DRAINING).awaitWork();
        workers.get(Step.RESUMING).tell("proceed");
        rest.awaitEnd(ids.get(Step.RESUMING));
        rest.releaseIntact(ids.get(Step.RESUMING));

        assertThat(rest.renew(hold.id()).participants()).containsExactly("held-1");
        workers.get(Step.HELD).ledger("enter").assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
        rest.releaseIntact(hold.id());
        assertEveryWorkerCanBePausedAgain(rest);
    }

    /** Returns the promise that was made for the pause that is held. */
    private Hold killInEveryStep(Map<String, String> times) {
        Rest rest = coordinator.rest();
        // A first pause loads the coordinator's classes, which must not eat into the drain timeouts below.
        rest.releaseIntact(rest.pause(Rest.pauseOf("held")).id());

        Hold hold = rest.pause(Rest.pauseOf("held", times));
        String resuming = rest.pause(Rest.pauseOf("resuming", times)).id();
        unanswered.add(rest.send("POST", "/v1/pauses/" + resuming + "/release", ""));
        for (Step step : List.of(Step.PREPARING, Step.DRAINING, Step.SEALING)) {
            String request = Json.write(Rest.pauseOf(workers.get(step).app(), times));
            unanswered.add(rest.send("POST", "/v1/pauses", request));
        }
        workers.forEach((step, worker) -> step.awaitReached(worker));
        closedByNanos = System.nanoTime();
        workers.forEach((step, worker) -> ids.put(step, rest.awaitPauseOf(worker.app())));

        coordinator.process().kill();
        unanswered.forEach(request ->
                assertThat(request).as("a request that the kill cut off").failsWithin(Patience.LIMIT));
        return hold;
    }

    private void assertPausesThatNeverHeldHaveFailed(Rest rest) {
        for (Step step : List.of(Step.PREPARING, Step.DRAINING, Step.SEALING)) {
            JsonNode operation = rest.awaitEnd(ids.get(step));
            assertThat(Json.text(operation, "state")).as("%s", operation).isIn("failed", "cancelled", "expired");
        }
    }

    private void assertEveryWorkerCanBePausedAgain(Rest rest) throws IOException {
        for (Worker worker : workers.values()) {
            worker.tell("proceed");
            worker.awaitJoined().awaitWork();
            rest.releaseIntact(rest.pause(Rest.pauseOf(worker.app())).id());
            assertThat(worker.process().err()).isEmpty();
        }
        coordinator.process().assertNoStackTrace();
    }
}
