package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Five pauses of five apps, each kept in a different step, so that one fault finds a pause in every step. */
final class PausesInEveryStep {
    final Map<PauseStep, Worker> workers = new EnumMap<>(PauseStep.class);
    final Map<PauseStep, String> ids = new EnumMap<>(PauseStep.class);
    final List<CompletableFuture<RestResponse>> unanswered = new ArrayList<>();

    interface Launcher {
        Worker launch(String name, String... commands) throws IOException;
    }

    PausesInEveryStep(Launcher launcher) throws IOException {
        for (PauseStep step : PauseStep.values()) {
            workers.put(step, step.launchWorker(launcher));
        }
        workers.values().forEach(worker -> worker.awaitJoined().awaitWork());
    }

    /** Returns the promise that was made for the pause that is held. */
    HeldPause reach(RestClient rest, Map<String, String> times) {
        // A first pause loads the coordinator's classes, which must not eat into the drain timeouts below.
        rest.releaseIntact(rest.pause(RestClient.pauseOf("held")).id());

        HeldPause hold = rest.pause(RestClient.pauseOf("held", times));
        String resuming = rest.pause(RestClient.pauseOf("resuming", times)).id();
        unanswered.add(rest.send("POST", "/v1/pauses/" + resuming + "/release", ""));
        for (PauseStep step : List.of(PauseStep.PREPARING, PauseStep.DRAINING, PauseStep.SEALING)) {
            String request = Json.write(RestClient.pauseOf(workers.get(step).app(), times));
            unanswered.add(rest.send("POST", "/v1/pauses", request));
        }
        workers.forEach((step, worker) -> step.awaitReached(worker));
        workers.forEach((step, worker) -> ids.put(step, rest.awaitPauseOf(worker.app())));
        return hold;
    }

    /** For pauses with times too long to run out: only the coordinator that took over can have ended them. */
    void assertOnlyTheHoldGoesOn(RestClient rest, HeldPause hold) throws IOException {
        workers.get(PauseStep.DRAINING).awaitWork();
        workers.get(PauseStep.RESUMING).tell("proceed");
        rest.awaitEnd(ids.get(PauseStep.RESUMING));
        rest.releaseIntact(ids.get(PauseStep.RESUMING));

        assertThat(rest.renew(hold.id()).participants()).containsExactly("held-1");
        workers.get(PauseStep.HELD).workLog("enter").assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
        rest.releaseIntact(hold.id());
        assertPausesThatNeverHeldHaveFailed(rest);
    }

    void assertPausesThatNeverHeldHaveFailed(RestClient rest) {
        for (PauseStep step : List.of(PauseStep.PREPARING, PauseStep.DRAINING, PauseStep.SEALING)) {
            JsonNode operation = rest.awaitEnd(ids.get(step));
            assertThat(Json.text(operation, "state")).as("%s", operation).isIn("failed", "cancelled", "expired");
        }
    }

    void assertEveryWorkerCanBePausedAgain(RestClient rest) throws IOException {
        for (Worker worker : workers.values()) {
            worker.tell("proceed");
            worker.awaitJoined().awaitWork();
            rest.releaseIntact(rest.pause(RestClient.pauseOf(worker.app())).id());
            assertThat(worker.process().err()).isEmpty();
        }
    }
}
