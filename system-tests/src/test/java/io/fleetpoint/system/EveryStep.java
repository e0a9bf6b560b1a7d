package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.system.harness.Answer;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Five pauses of five apps, each kept in a different step, so that one fault finds a pause in every step. */
final class EveryStep {
    final Map<Step, Worker> workers = new EnumMap<>(Step.class);
    final Map<Step, String> ids = new EnumMap<>(Step.class);
    final List<CompletableFuture<Answer>> unanswered = new ArrayList<>();

    interface Launcher {
        Worker launch(String name, String... commands) throws IOException;
    }

    EveryStep(Launcher launcher) throws IOException {
        for (Step step : Step.values()) {
            workers.put(step, step.launchWorker(launcher));
        }
        workers.values().forEach(worker -> worker.awaitJoined().awaitWork());
    }

    /** Returns the promise that was made for the pause that is held. */
    Hold reach(Rest rest, Map<String, String> times) {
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
        workers.forEach((step, worker) -> ids.put(step, rest.awaitPauseOf(worker.app())));
        return hold;
    }

    /** For pauses with times too long to run out: only the coordinator that took over can have ended them. */
    void assertOnlyTheHoldGoesOn(Rest rest, Hold hold) throws IOException {
        workers.get(Step.DRAINING).awaitWork();
        workers.get(Step.RESUMING).tell("proceed");
        rest.awaitEnd(ids.get(Step.RESUMING));
        rest.releaseIntact(ids.get(Step.RESUMING));

        assertThat(rest.renew(hold.id()).participants()).containsExactly("held-1");
        workers.get(Step.HELD).ledger("enter").assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
        rest.releaseIntact(hold.id());
        assertPausesThatNeverHeldHaveFailed(rest);
    }

    void assertPausesThatNeverHeldHaveFailed(Rest rest) {
        for (Step step : List.of(Step.PREPARING, Step.DRAINING, Step.SEALING)) {
            JsonNode operation = rest.awaitEnd(ids.get(step));
            assertThat(Json.text(operation, "state")).as("%s", operation).isIn("failed", "cancelled", "expired");
        }
    }

    void assertEveryWorkerCanBePausedAgain(Rest rest) throws IOException {
        for (Worker worker : workers.values()) {
            worker.tell("proceed");
            worker.awaitJoined().awaitWork();
            rest.releaseIntact(rest.pause(Rest.pauseOf(worker.app())).id());
            assertThat(worker.process().err()).isEmpty();
        }
    }
}
