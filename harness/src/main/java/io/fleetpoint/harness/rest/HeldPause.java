package io.fleetpoint.harness.rest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;

/** A {@code held} answer: nothing works in the paused gates from {@code fromNanos} to {@code untilNanos}. */
public record HeldPause(String id, List<String> participants, long fromNanos, long untilNanos) {
    public static HeldPause of(RestResponse answer) {
        assertThat(answer.text("state")).isEqualTo("held");
        long validForMillis = answer.json().required("validForMillis").asLong();
        return new HeldPause(
                answer.text("id"),
                Json.texts(answer.json(), "participants"),
                answer.receivedNanos(),
                answer.sentNanos() + TimeUnit.MILLISECONDS.toNanos(validForMillis));
    }
}
