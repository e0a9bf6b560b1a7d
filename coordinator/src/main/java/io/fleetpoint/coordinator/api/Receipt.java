package io.fleetpoint.coordinator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a pause went.
 *
 * @param verdict intact, broken or unconfirmed
 * @param detail why it is not intact, or which {@code onResume} hooks failed
 * @param resumeFailed the hold was intact, but an {@code onResume} hook failed
 * @param repeated the request has an idempotency key, but a release with another had ended the hold, and the verdict covers the time up to that one
 * @param waited pieces of work that waited at the gates of the whole fleet
 * @param refused pieces of work that were turned away there
 * @param agents empty once the pause's report is gone
 * @param agentsWarning why the agents' accounts are missing, or may not last
 */
public record Receipt(
        String id,
        Verdict verdict,
        @Nullable String detail,
        boolean resumeFailed,
        boolean repeated,
        long waited,
        long refused,
        @Nullable Timings timings,
        List<AgentReceipt> agents,
        List<Ignored> ignored,
        List<StragglerView> stragglers,
        @Nullable String agentsWarning) {

    /** One participant's account. Its timings are by its own clock, and null if it gave none. */
    public record AgentReceipt(
            String name,
            Verdict verdict,
            @Nullable String detail,
            boolean late,
            List<String> gates,
            List<String> hookFailures,
            List<String> warnings,
            @Nullable Double drainingMillis,
            @Nullable Double heldMillis,
            @Nullable Double resumingMillis,
            int waited,
            long refused) {}

    /** An agent that matched the selector, but was outside the promise. */
    public record Ignored(String name, String reason) {}

    /** The receipt of an ended pause. One that never held is broken. */
    public static Receipt of(OperationView pause, Report report) {
        Verdict verdict = pause.verdict();
        return of(
                pause.id(),
                verdict == null || verdict == Verdict.ABORTED ? Verdict.BROKEN : verdict,
                pause.error(),
                pause.timings(),
                report,
                pause.waited(),
                pause.refused());
    }

    public static Receipt of(
            String id, Verdict verdict, @Nullable String detail, @Nullable Timings timings, Report report) {
        return of(id, verdict, detail, timings, report, 0, 0);
    }

    private static Receipt of(
            String id,
            Verdict verdict,
            @Nullable String detail,
            @Nullable Timings timings,
            Report report,
            long waited,
            long refused) {
        boolean resumeFailed = verdict == Verdict.INTACT && detail != null;
        return new Receipt(
                id,
                verdict,
                detail,
                resumeFailed,
                false,
                waited,
                refused,
                timings,
                report.accounts(),
                report.ignored(),
                report.stragglers(),
                null);
    }

    public Receipt withAgentsWarning(@Nullable String warning) {
        return new Receipt(
                id,
                verdict,
                detail,
                resumeFailed,
                repeated,
                waited,
                refused,
                timings,
                agents,
                ignored,
                stragglers,
                warning);
    }

    public Receipt asRepeated() {
        return new Receipt(
                id,
                verdict,
                detail,
                resumeFailed,
                true,
                waited,
                refused,
                timings,
                agents,
                ignored,
                stragglers,
                agentsWarning);
    }

    public Receipt asBroken(String why) {
        return new Receipt(
                id,
                Verdict.BROKEN,
                why,
                false,
                repeated,
                waited,
                refused,
                timings,
                agents,
                ignored,
                stragglers,
                agentsWarning);
    }
}
