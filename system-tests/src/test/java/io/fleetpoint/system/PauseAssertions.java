package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.WorkLog;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Judges the coordinator's answers by the work logs of workers that run {@code enter}. */
final class PauseAssertions {
    /** A worker whose gate is open writes dozens of entries in this time. */
    static final Duration LONG_ENOUGH_TO_WRITE = Duration.ofMillis(200);

    private PauseAssertions() {}

    /** A pause of their app holds just these workers, is intact, and lets them go on. Returns its id. */
    static String assertPausable(RestClient rest, Worker... workers) throws IOException {
        HeldPause hold = rest.pause(RestClient.pauseOf(workers[0].app()));
        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, workers);
        assertThat(hold.participants()).hasSameSizeAs(workers);
        assertThat(rest.releaseIntact(hold.id()).required("ignored")).isEmpty();
        WorkLog.awaitGrowth(workLogs(workers));
        return hold.id();
    }

    /** Watches their work logs for this much longer. */
    static void assertNoWorkSince(long fromNanos, Duration watch, Worker... workers) throws IOException {
        long endNanos = System.nanoTime() + watch.toNanos();
        until("the end of the watch", () -> {
            long now = System.nanoTime();
            for (WorkLog workLog : workLogs(workers)) {
                workLog.assertNoWorkBetween(fromNanos, now);
            }
            return now - endNanos >= 0;
        });
    }

    /** Every pause of its app is refused for this long, while it goes on writing. Returns the last reason. */
    static String assertRefusedWhileItWrites(RestClient rest, Worker writer, Duration watch) {
        long endNanos = System.nanoTime() + watch.toNanos();
        RestResponse answer;
        do {
            answer = rest.post("/v1/pauses", RestClient.pauseOf(writer.app()));
            writer.awaitWork();
            assertThat(answer.status())
                    .as("the answer while %s writes: %s", writer.name(), answer.body())
                    .isEqualTo(409);
        } while (System.nanoTime() - endNanos < 0);
        return answer.text("detail");
    }

    /** A release says no by a refusal, or by a receipt that is not intact. */
    static void assertNo(RestResponse release) {
        assertThat(release.status()).as(release.body()).isIn(200, 409);
        assertThat(release.json().path("verdict").asText()).as(release.body()).isNotEqualTo("intact");
        assertThat(Json.text(release.json(), "detail")).isNotBlank();
    }

    private static List<WorkLog> workLogs(Worker... workers) {
        return Stream.of(workers).map(worker -> worker.workLog("enter")).toList();
    }
}
