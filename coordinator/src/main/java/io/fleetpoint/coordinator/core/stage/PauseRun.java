package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.HoldView;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.PauseList;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Reply;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import io.fleetpoint.coordinator.core.ledger.Views;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.queue.Callers;
import io.fleetpoint.coordinator.core.safepoint.Accounts;
import io.fleetpoint.coordinator.core.safepoint.Lease;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Ending;
import io.fleetpoint.coordinator.log.Held;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A safepoint held for a caller. */
final class PauseRun extends StageRun {
    private final Callers callers;
    private final long operationId;
    private final Stop stop;
    private final Lease lease;
    private final long longestHoldMillis;
    private final long maxPauseMillis;
    private final long beganNanos;
    /** From here on a promise may exist, so only a committed ENDING may resume the fleet. */
    private boolean heldProposed;

    private boolean endingProposed;
    private boolean seenHeld;
    private long seenHeldNanos;
    private @Nullable String abortReason;
    private @Nullable Long promisedUntilNanos;

    PauseRun(Term term, Presence presence, Callers callers, Stage stage, boolean inherited) {
        super(term, presence, stage);
        Spec spec = operation().getSpec();
        this.callers = callers;
        this.operationId = stage.getOperationIds(0);
        this.stop = new Stop(term, presence, stage, spec);
        this.lease = new Lease(term, presence, stop, spec.getLeaseMillis());
        this.beganNanos = term.nanos();
        this.maxPauseMillis = stage.getMembersList().stream()
                .filter(m -> !m.getLate())
                .mapToLong(Member::getMaxPauseMillis)
                .max()
                .orElse(0);
        this.longestHoldMillis = maxPauseMillis + maxPauseMillis / 100 + 1;
        this.heldProposed = stage.getHeld();
        if (inherited && !stage.getHeld()) {
            abort("the leader changed before the fleet was held");
        } else if (!inherited && !callers.waitForHold(operationId)) {
            abort("its caller left before it began");
        } else if (!inherited) {
            stop.close();
        }
    }

    @Override
    void step() {
        Stage stage = stage();
        if (stop.phase() != Stop.Phase.RESUMING) {
            decide(stage);
        }
        if (stop.settled()) {
            conclude(stage);
        }
    }

    private void decide(Stage stage) {
        if (stage.hasEnding() && stage.getHeld()) {
            stop.resume(false);
        } else if (stage.hasEnding()) {
            abort(stage.getEnding().getDetail());
        } else if (stage.getHeld()) {
            hold();
        } else if (!heldProposed) {
            drain();
        }
    }

    private void drain() {
        String obstacle = stop.obstacle();
        if (obstacle != null) {
            abort(obstacle);
        } else if (stop.phase() == Stop.Phase.SEALED && !callers.waitForHold(operationId)) {
            abort("its caller left before the fleet was held");
        } else if (stop.phase() == Stop.Phase.SEALED) {
            heldProposed = true;
            term.propose(LogRecord.newBuilder().setHeld(Held.newBuilder().setStageId(id)));
        }
    }

    private void abort(String reason) {
        abortReason = reason;
        stop.resume(true);
    }

    private void hold() {
        boolean first = !seenHeld;
        if (first) {
            seenHeld = true;
            seenHeldNanos = term.nanos();
        }
        String lapse = stop.lapse();
        if (lapse != null) {
            proposeEnding(Ending.Cause.EXPIRED, "the hold expired before its release; " + lapse);
        } else if (term.millisSince(seenHeldNanos) >= longestHoldMillis) {
            proposeEnding(Ending.Cause.EXPIRED, "the hold outlasted every agent's maxPause");
        }
        if (endingProposed) {
            return;
        }
        Lease.Result result = first ? lease.fromClose() : null;
        if (result == null) {
            if (callers.waitForHold(operationId)) {
                lease.renew();
            }
            result = lease.poll();
        }
        if (result instanceof Lease.Promise promise) {
            result = capped(promise);
        }
        if (result instanceof Lease.Promise promise) {
            promisedUntilNanos = term.nanos() + promise.validForMillis() * 1_000_000;
            callers.answerHold(
                    operationId,
                    new Reply.Holding(new HoldView(
                            Long.toString(operationId), "held", promise.validForMillis(), promise.participants())));
        } else if (result instanceof Lease.Doubt doubt) {
            Problem problem = Problem.of(
                    409, "pause " + operationId + " is " + Phrases.word(doubt.verdict()) + ": " + doubt.why());
            callers.answerHold(
                    operationId,
                    new Reply.Refused(problem.about(operationId).withVerdict(Phrases.word(doubt.verdict()))));
        }
    }

    /** Once every original has exited sealed, no deadline of theirs keeps a promise short of the pause's own end. */
    private Lease.Result capped(Lease.Promise promise) {
        long leftMillis = maxPauseMillis - term.millisSince(beganNanos);
        return leftMillis > 0
                ? new Lease.Promise(Math.min(leftMillis, promise.validForMillis()), promise.participants())
                : new Lease.Doubt(Verdict.UNCONFIRMED, "it has lasted for every agent's maxPause");
    }

    PauseList.Open show() {
        return new PauseList.Open(
                Views.of(operation()),
                stage().getMembersCount(),
                promisedUntilNanos == null ? null : Math.max(0, -term.millisSince(promisedUntilNanos)));
    }

    void release() {
        proposeEnding(Ending.Cause.RELEASED, "");
    }

    private void proposeEnding(Ending.Cause cause, String detail) {
        if (!endingProposed) {
            endingProposed = true;
            term.propose(LogRecord.newBuilder()
                    .setEnding(
                            Ending.newBuilder().setStageId(id).setCause(cause).setDetail(detail)));
        }
    }

    private void conclude(Stage stage) {
        Accounts accounts = stop.accounts();
        Conclusion.Builder conclusion = stop.timeline()
                .time(Conclusion.newBuilder().setOperationId(operationId).setReported(true));
        Ending.Cause cause = stage.getEnding().getCause();
        if (abortReason != null) {
            conclusion
                    .setStatus(stage.hasEnding() ? Status.CANCELLED : Status.FAILED)
                    .setVerdict(Verdict.ABORTED)
                    .setError(accounts.blame(abortReason));
        } else if (cause != Ending.Cause.RELEASED) {
            conclusion
                    .setStatus(cause == Ending.Cause.CANCELLED ? Status.CANCELLED : Status.EXPIRED)
                    .setVerdict(Phrases.word(Verdict.BROKEN))
                    .setError(stage.getEnding().getDetail());
        } else if (accounts.verdict() == Verdict.INTACT) {
            conclusion.setStatus(Status.SUCCEEDED).setVerdict(Phrases.word(Verdict.INTACT));
        } else {
            conclusion
                    .setStatus(Status.FAILED)
                    .setVerdict(Phrases.word(accounts.verdict()))
                    .setError(accounts.trouble());
        }
        term.keep(operationId, accounts.report(stage, List.of()));
        end(Ended.newBuilder().addConclusions(conclusion));
        stop.timeline().log(stage, Catalogue.PAUSE, conclusion.getVerdict());
    }

    @Override
    void tick() {
        stop.tick();
        if (stop.phase() != Stop.Phase.RESUMING) {
            lease.tick();
        }
    }

    @Override
    void greet(Contact contact) {
        stop.greet(contact);
        if (stop.phase() != Stop.Phase.RESUMING) {
            lease.greet(contact.instanceId());
        }
    }

    @Override
    Stop stop() {
        return stop;
    }

    @Override
    List<OperationView.AgentState> states(long ignored) {
        return stop.accounts().states();
    }
}
