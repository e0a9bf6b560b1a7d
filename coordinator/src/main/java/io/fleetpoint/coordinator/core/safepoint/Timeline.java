package io.fleetpoint.coordinator.core.safepoint;

import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Spans;
import io.fleetpoint.coordinator.log.Stage;
import java.math.BigDecimal;

/** When a stop passed each of its steps, by this leader's clock. */
public final class Timeline {
    private final Term term;
    private boolean sawClose;
    private boolean sawSeal;
    private long closedNanos;
    private long sealedNanos;
    private long resumedNanos;
    private long accountedNanos;

    Timeline(Term term) {
        this.term = term;
    }

    void closed() {
        sawClose = true;
        closedNanos = term.nanos();
    }

    void sealed() {
        sawSeal = true;
        sealedNanos = term.nanos();
    }

    void resumed() {
        resumedNanos = accountedNanos = term.nanos();
        if (!sawSeal) {
            sealedNanos = resumedNanos;
        }
    }

    void accounted() {
        accountedNanos = term.nanos();
    }

    /** Whether this leader sent the CLOSE. */
    boolean sawClose() {
        return sawClose;
    }

    long closedNanos() {
        return closedNanos;
    }

    long millisSinceClose() {
        return term.millisSince(closedNanos);
    }

    public long millisSinceSeal() {
        return term.millisSince(sealedNanos);
    }

    long millisSinceResume() {
        return term.millisSince(resumedNanos);
    }

    /** Adds the spans to a conclusion, if this leader saw the whole stop. */
    Conclusion.Builder time(Conclusion.Builder conclusion) {
        return !sawClose
                ? conclusion
                : conclusion.setSpans(Spans.newBuilder()
                        .setReachingNanos(sealedNanos - closedNanos)
                        .setHeldNanos(resumedNanos - sealedNanos)
                        .setLeavingNanos(accountedNanos - resumedNanos));
    }

    /** Writes the one line that each safepoint gets, after HotSpot's {@code -Xlog:safepoint}. */
    public void log(Stage stage, String what, String outcome, Accounts accounts) {
        long previousEnd = term.stopEnded();
        String head = "Safepoint " + stage.getId() + " \"" + what + "\", Agents: " + stage.getMembersCount();
        String spans = !sawClose
                ? ", begun by an earlier leader"
                : ", Time since last: " + millis(Math.max(0, closedNanos - previousEnd))
                        + ", Reaching safepoint: " + millis(sealedNanos - closedNanos)
                        + ", At safepoint: " + millis(resumedNanos - sealedNanos)
                        + ", Leaving safepoint: " + millis(accountedNanos - resumedNanos)
                        + ", Total: " + millis(accountedNanos - closedNanos);
        term.note(head + spans + ", Outcome: " + outcome + ", Waited: " + accounts.waited() + ", Refused: "
                + accounts.refused());
    }

    private static String millis(long nanos) {
        return BigDecimal.valueOf(nanos / 1000, 3) + " ms";
    }
}
