package io.fleetpoint.coordinator.core.stage;

import com.google.protobuf.ByteString;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Repeater;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.ResumeCause;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Readiness;
import io.fleetpoint.proto.link.ToAgent;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One batch of a rolling operation: take the workers out of rotation, let their traffic move away, run, put them back. */
final class BatchRun extends StageRun {
    /** Short and repeated, so that a worker which loses the leader is soon ready again by itself. */
    private static final long WITHDRAW_MILLIS = 10_000;

    private final Spec spec;
    private final boolean inherited;
    private final long beganNanos;
    private final Repeater repeater;
    private @Nullable StoppedBodies stopped;
    private @Nullable Bodies plain;

    BatchRun(Term term, Presence presence, Stage stage, boolean inherited) {
        super(term, presence, stage);
        this.spec = operation().getSpec();
        this.inherited = inherited;
        this.beganNanos = term.nanos();
        this.repeater = new Repeater(term);
        withdraw(WITHDRAW_MILLIS);
        if (inherited && spec.getGatesCount() > 0) {
            stopped = new StoppedBodies(term, presence, stage, true);
        }
    }

    @Override
    void step() {
        Operation operation = operation();
        if (stopped == null && plain == null) {
            if (!operation.getCancelRequested()
                    && term.millisSince(beganNanos) < spec.getRolling().getSettleMillis()) {
                return;
            }
            begin(operation);
        }
        if (stopped != null) {
            stopped.step();
            if (stopped.finished()) {
                stopped.log();
                conclude(operation, outcomesOf(stopped, operation));
            }
        } else if (plain != null) {
            if (operation.getCancelRequested()) {
                plain.abandon();
            }
            if (plain.finished()) {
                conclude(operation, plain.outcomesByName());
            }
        }
    }

    private void begin(Operation operation) {
        if (spec.getGatesCount() > 0 && !operation.getCancelRequested()) {
            stopped = new StoppedBodies(term, presence, stage(), false);
            return;
        }
        Bodies bodies = new Bodies(term, presence, operation, 0);
        if (operation.getCancelRequested()) {
            bodies.inquire();
        }
        stage().getMembersList().forEach(member -> bodies.start(member, id, 0, inherited));
        plain = bodies;
    }

    private List<AgentOutcome> outcomesOf(StoppedBodies work, Operation operation) {
        Bodies bodies = work.bodies(operation.getId());
        String why = Objects.requireNonNullElse(work.trouble(), "");
        if (bodies == null) {
            return stage().getMembersList().stream()
                    .map(member ->
                            Outcomes.of(member, 0, Done.Outcome.NOT_RUN, why).build())
                    .toList();
        }
        return bodies.outcomesByName().stream()
                .map(outcome -> why.isEmpty() ? outcome : Outcomes.disturbed(outcome, why))
                .toList();
    }

    private void conclude(Operation operation, List<AgentOutcome> batch) {
        withdraw(0);
        long failures = Stream.concat(operation.getOutcomesList().stream(), batch.stream())
                .filter(o -> !Outcomes.isGood(o))
                .count();
        boolean tooMany = failures > spec.getRolling().getMaxFailures();
        if (!tooMany && !operation.getCancelRequested() && operation.getRemainingCount() > 0) {
            end(ending().addAllBatch(batch));
            return;
        }
        String whyNot = operation.getCancelRequested()
                ? "the operation was cancelled"
                : "the roll stopped after " + failures + " failed";
        List<AgentOutcome> outcomes = Outcomes.ofRolling(operation, batch, whyNot);
        term.keep(operation.getId(), Outcomes.report(outcomes));
        end(ending().addConclusions(Outcomes.conclude(operation, outcomes)));
    }

    private Ended.Builder ending() {
        return Ended.newBuilder()
                .setResumeCause(
                        stopped == null
                                ? ResumeCause.RESUME_UNKNOWN
                                : stopped.stop().cause());
    }

    private void withdraw(long millis) {
        ByteString frame = readiness(millis);
        stage().getMembersList().forEach(member -> presence.send(member.getInstanceId(), frame));
    }

    private ByteString readiness(long millis) {
        return term.frame(ToAgent.newBuilder()
                .setReadiness(Readiness.newBuilder().setStep(id).setWithdrawMillis(millis)));
    }

    @Override
    void tick() {
        if (repeater.due()) {
            withdraw(WITHDRAW_MILLIS);
        }
        if (stopped != null) {
            stopped.tick();
        } else if (plain != null) {
            plain.tick(false);
        }
    }

    @Override
    void greet(Contact contact) {
        if (!hasEnded()
                && stage().getMembersList().stream()
                        .anyMatch(m -> m.getInstanceId().equals(contact.instanceId()))) {
            presence.send(contact.instanceId(), readiness(WITHDRAW_MILLIS));
        }
        if (stopped != null) {
            stopped.greet(contact);
        } else if (plain != null) {
            plain.greet(contact.instanceId());
        }
    }

    @Override
    @Nullable
    Stop stop() {
        return stopped == null ? null : stopped.stop();
    }

    @Override
    @Nullable
    Bodies bodies(long operationId) {
        return stopped == null ? plain : stopped.bodies(operationId);
    }

    @Override
    List<OperationView.AgentState> states(long operationId) {
        if (stopped != null) {
            return stopped.states(operationId);
        }
        return plain != null
                ? plain.states()
                : stage().getMembersList().stream()
                        .map(member -> new OperationView.AgentState(member.getName(), "settling"))
                        .toList();
    }
}
