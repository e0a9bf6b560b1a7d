package io.fleetpoint.coordinator.core.pause;

import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.coordinator.core.model.LogValues;
import io.fleetpoint.coordinator.core.safepoint.FleetVerdict;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Ending;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import java.util.Objects;

/** Decides the state, the verdict and the explanation with which a pause ends. */
final class PauseConclusions {
    private PauseConclusions() {}

    static Conclusion.Builder neverHeld(Stage stage, FleetVerdict fleet, String why) {
        return of(
                stage.hasEnding() ? Status.CANCELLED : Status.FAILED, Verdict.ABORTED, fleet.withOldestStraggler(why));
    }

    /** Only a release can be intact: after any other ending, the caller may have worked on with the gates open. */
    static Conclusion.Builder afterHold(Stage stage, FleetVerdict fleet) {
        Ending ending = stage.getEnding();
        if (ending.getCause() != Ending.Cause.RELEASED) {
            Status status = ending.getCause() == Ending.Cause.CANCELLED ? Status.CANCELLED : Status.EXPIRED;
            return of(status, Verdict.BROKEN, ending.getDetail());
        }
        Verdict verdict = fleet.verdict();
        return released(
                verdict,
                verdict == Verdict.INTACT ? Objects.requireNonNullElse(fleet.resumeFailure(), "") : fleet.problem());
    }

    static Conclusion.Builder released(Verdict verdict, String detail) {
        return of(verdict == Verdict.INTACT ? Status.SUCCEEDED : Status.FAILED, verdict, detail);
    }

    private static Conclusion.Builder of(Status status, Verdict verdict, String detail) {
        return LogValues.withVerdict(Conclusion.newBuilder(), verdict)
                .setStatus(status)
                .setError(detail)
                .setReported(true);
    }
}
