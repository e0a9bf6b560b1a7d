package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.HoldView;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.PauseList;
import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.api.Report;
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
import io.fleetpoint.coordinator.log.Dropped;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Ending;
import io.fleetpoint.coordinator.log.Held;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.ResumeCause;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A safepoint held for one or more callers, its holders. */
final class PauseRun extends StageRun {
    private final Callers callers;
    private final Stop stop;
    private final Lease lease;
    private final HoldQuestions questions;
    private final long maxPauseMillis;
    private final long beganNanos;

    /** The callers, and the released holders, whose question has been put. */
    private final Set<Long> renewing = new HashSet<>();

    private final Set<Long> leaving = new HashSet<>();

    /** From here on a promise may exist, so only a committed ENDING may resume the fleet. */
    private boolean heldProposed;

    private boolean endingProposed;
    private boolean seenHeld;
    private long seenHeldNanos;
    private @Nullable String abortReason;
    private @Nullable Long promisedUntilNanos;

    PauseRun(Term term, Presence presence, Callers callers, Stage stage, boolean inherited) {
        super(term, presence, stage);
        this.callers = callers;
        this.stop = new Stop(term, presence, stage, operation().getSpec());
        this.lease = new Lease(term, presence, stop);
        this.questions = new HoldQuestions(term, lease);
        this.beganNanos = term.nanos();
        this.maxPauseMillis = stage.getMembersList().stream()
                .filter(m -> !m.getLate())
                .mapToLong(Member::getMaxPauseMillis)
                .max()
                .orElse(0);
        this.heldProposed = stage.getHeld();
        if (inherited && !stage.getHeld()) {
            abort("the leader changed before the fleet was held", ResumeCause.RESUME_ABORTED);
        } else if (!inherited && !isWanted(stage)) {
            abort("its caller left before it began", ResumeCause.RESUME_ABORTED);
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
            stop.resume(causeOf(stage.getEnding()));
        } else if (stage.hasEnding()) {
            abort(stage.getEnding().getDetail(), causeOf(stage.getEnding()));
        } else if (stage.getHeld()) {
            hold(stage);
        } else if (!heldProposed) {
            drain(stage);
        }
    }

    private static ResumeCause causeOf(Ending ending) {
        return switch (ending.getCause()) {
            case RELEASED -> ResumeCause.RESUME_RELEASED;
            case CANCELLED -> ResumeCause.RESUME_CANCELLED;
            default -> ResumeCause.RESUME_EXPIRED;
        };
    }

    private boolean isWanted(Stage stage) {
        return stage.getOperationIdsList().stream().anyMatch(callers::waitForHold);
    }

    private void drain(Stage stage) {
        String obstacle = stop.obstacle();
        if (obstacle != null) {
            abort(obstacle, ResumeCause.RESUME_ABORTED);
        } else if (stop.phase() == Stop.Phase.SEALED && !isWanted(stage)) {
            abort("its caller left before the fleet was held", ResumeCause.RESUME_ABORTED);
        } else if (stop.phase() == Stop.Phase.SEALED) {
            heldProposed = true;
            term.propose(LogRecord.newBuilder().setHeld(Held.newBuilder().setStageId(id)));
        }
    }

    private void abort(String reason, ResumeCause cause) {
        abortReason = reason;
        stop.resume(cause);
    }

    private void hold(Stage stage) {
        boolean first = !seenHeld;
        if (first) {
            seenHeld = true;
            seenHeldNanos = term.nanos();
        }
        String lapse = stop.lapse();
        if (lapse != null) {
            expire("the hold expired before its release; " + lapse);
        } else if (term.millisSince(seenHeldNanos) > maxPauseMillis + maxPauseMillis / 100) {
            expire("the hold outlasted every agent's maxPause");
        }
        if (endingProposed) {
            return;
        }
        for (long holderId : stage.getOperationIdsList()) {
            Operation holder = term.ledger().operations().get(holderId);
            if (holder.hasRelease()) {
                if (leaving.add(holderId)) {
                    questions.ask(0, answer -> letGo(holderId, answer));
                }
            } else {
                renew(holder, first);
            }
        }
        questions.step(stage);
    }

    /** The record that has just made the pause held also shows that this node leads, so the first answer needs no round. */
    private void renew(Operation holder, boolean first) {
        long leaseMillis = holder.getSpec().getLeaseMillis();
        for (long caller : callers.awaitingHold(holder.getId())) {
            Lease.Result closed = first ? lease.fromClose(leaseMillis) : null;
            if (closed != null) {
                promise(caller, holder.getId(), closed.validForMillis(), closed.participants());
            } else if (renewing.add(caller)) {
                questions.ask(leaseMillis, answer -> renewed(caller, holder.getId(), answer));
            }
        }
    }

    private void renewed(long caller, long holderId, HoldQuestions.Answer answer) {
        renewing.remove(caller);
        if (term.ledger().stages().holdOf(holderId) == null) {
            // It hears why when its holder has ended.
            return;
        }
        if (answer.verdict() == Verdict.INTACT) {
            promise(caller, holderId, answer.validForMillis(), answer.participants());
        } else {
            refuse(caller, holderId, answer.verdict(), answer.trouble());
        }
    }

    private void promise(long caller, long holderId, long agentsMillis, List<String> participants) {
        // Once every original has exited sealed, no deadline of theirs keeps a promise short of the pause's own end.
        long millis = Math.min(agentsMillis, maxPauseMillis - term.millisSince(beganNanos));
        if (millis <= 0) {
            refuse(
                    caller,
                    holderId,
                    Verdict.UNCONFIRMED,
                    "no time was left by the time that every agent had answered; a worker's maxPause may have run out");
            return;
        }
        promisedUntilNanos = term.nanos() + millis * 1_000_000;
        callers.answer(caller, new Reply.Holding(new HoldView(Long.toString(holderId), "held", millis, participants)));
    }

    private void refuse(long caller, long holderId, Verdict verdict, String why) {
        Problem problem = Problem.of(409, "pause " + holderId + " is " + Phrases.word(verdict) + ": " + why);
        callers.answer(caller, new Reply.Refused(problem.about(holderId).withVerdict(Phrases.word(verdict))));
    }

    /** Gives a holder its verdict while the others hold on. If the pause is ending, it gets the pause's instead. */
    private void letGo(long holderId, HoldQuestions.Answer answer) {
        if (!stage().hasEnding()) {
            term.keep(holderId, answer.report());
            term.propose(LogRecord.newBuilder()
                    .setDropped(Dropped.newBuilder()
                            .setConclusion(
                                    released(answer.verdict(), answer.trouble()).setOperationId(holderId))));
        }
    }

    /** Finds out whether the pause has been whole up to now, and says false if it is too late to ask. */
    boolean vouch(Consumer<HoldQuestions.Answer> listener) {
        if (stop.phase() != Stop.Phase.RESUMING) {
            questions.ask(0, listener);
        }
        return stop.phase() != Stop.Phase.RESUMING;
    }

    Stream<PauseList.Open> show() {
        Long leftMillis = promisedUntilNanos == null ? null : Math.max(0, -term.millisSince(promisedUntilNanos));
        return stage().getOperationIdsList().stream()
                .map(holderId -> new PauseList.Open(
                        Views.of(term.ledger().operations().get(holderId)), stage().getMembersCount(), leftMillis));
    }

    private void expire(String detail) {
        if (!endingProposed) {
            endingProposed = true;
            term.propose(LogRecord.newBuilder()
                    .setEnding(Ending.newBuilder()
                            .setStageId(id)
                            .setCause(Ending.Cause.EXPIRED)
                            .setDetail(detail)));
        }
    }

    private void conclude(Stage stage) {
        Accounts accounts = stop.accounts();
        questions.finish(accounts, stage);
        Conclusion.Builder conclusion = stop.measure(conclusionOf(stage, accounts));
        Report report = accounts.report(stage, List.of());
        Ended.Builder ended = Ended.newBuilder().setResumeCause(stop.cause());
        for (long holderId : stage.getOperationIdsList()) {
            term.keep(holderId, report);
            ended.addConclusions(conclusion.setOperationId(holderId));
        }
        if (stage.hasFirstHolder()) {
            ended.addConclusions(stage.getFirstHolder());
        }
        end(ended);
        stop.timeline().log(stage, Catalogue.PAUSE, conclusion.getVerdict(), accounts);
    }

    private Conclusion.Builder conclusionOf(Stage stage, Accounts accounts) {
        Ending.Cause cause = stage.getEnding().getCause();
        if (abortReason != null) {
            return concluded(
                    stage.hasEnding() ? Status.CANCELLED : Status.FAILED, Verdict.ABORTED, accounts.blame(abortReason));
        }
        if (cause != Ending.Cause.RELEASED) {
            return concluded(
                    cause == Ending.Cause.CANCELLED ? Status.CANCELLED : Status.EXPIRED,
                    Phrases.word(Verdict.BROKEN),
                    stage.getEnding().getDetail());
        }
        Verdict verdict = accounts.verdict();
        return released(
                verdict,
                verdict == Verdict.INTACT
                        ? Objects.requireNonNullElse(accounts.resumeFailure(), "")
                        : accounts.trouble());
    }

    private static Conclusion.Builder released(Verdict verdict, String detail) {
        return concluded(verdict == Verdict.INTACT ? Status.SUCCEEDED : Status.FAILED, Phrases.word(verdict), detail);
    }

    private static Conclusion.Builder concluded(Status status, String verdict, String error) {
        return Conclusion.newBuilder()
                .setStatus(status)
                .setVerdict(verdict)
                .setError(error)
                .setReported(true);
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
