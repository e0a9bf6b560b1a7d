package io.fleetpoint.harness.rest;

import io.fleetpoint.harness.Checks;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A {@code held} answer: nothing works in the paused gates from {@code fromNanos} to {@code untilNanos}. */
public record HeldPause(String id, List<String> participants, long fromNanos, long untilNanos) {
    public static HeldPause of(RestResponse answer) {
        Checks.check(answer.text("state").equals("held"), "the pause is not held: " + answer.body());
        long validForMillis = answer.json().required("validForMillis").asLong();
        return new HeldPause(
                answer.text("id"),
                Json.texts(answer.json(), "participants"),
                answer.receivedNanos(),
                answer.sentNanos() + TimeUnit.MILLISECONDS.toNanos(validForMillis));
    }
}
