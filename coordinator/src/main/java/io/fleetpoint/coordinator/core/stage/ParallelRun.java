package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.log.AgentOutcome;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operation that each agent runs on its own: in parallel mode, or within a pause. */
final class ParallelRun extends StageRun {
    private final Bodies bodies;
    private final @Nullable Parts parts;
    private final @Nullable PauseRun pause;
    private HoldQuestions.@Nullable Answer vouched;
    private boolean holdEnded;
    private boolean allRan;

    /** {@code pause} is the one that the operation runs within, if any. */
    ParallelRun(Term term, Presence presence, Stage stage, boolean inherited, @Nullable PauseRun pause) {
        super(term, presence, stage);
        this.pause = pause;
        Operation operation = operation();
        bodies = new Bodies(term, presence, operation, operation.getSafepointId());
        parts = operation.getSpec().getParts() == 0
                ? null
                : new Parts(term, presence, bodies, stage, operation.getSpec());
        if (mustStop(operation)) {
            bodies.inquire();
        }
        if (parts == null) {
            stage.getMembersList().forEach(member -> bodies.start(member, id, 0, inherited));
        }
    }

    private boolean mustStop(Operation operation) {
        // Once every body has run under the hold, its end costs nothing: only uploads remain.
        holdEnded |= operation.getWithinId() != 0 && !allRan && !holdStands(operation);
        return holdEnded || operation.getCancelRequested();
    }

    /** An agent reports an expiry ahead of the body that it cut across, so the pause knows sooner than the log does. */
    private boolean holdStands(Operation operation) {
        return pause != null
                && term.ledger().stages().holdOf(operation.getWithinId()) != null
                && pause.stop().obstacle() == null;
    }

    @Override
    void step() {
        Operation operation = operation();
        boolean stopping = mustStop(operation);

        if (stopping) {
            bodies.abandon();
        }
        if (parts != null) {
            parts.step(stage(), stopping);
        }
        if (!allRan && bodies.ran() && (parts == null || parts.finished())) {
            allRan = true;
            // The bodies show only that their own workers were held. The pause's other workers must say so too.
            holdEnded |= pause != null && !holdEnded && !pause.vouch(answer -> vouched = answer);
        }
        if (allRan && bodies.finished() && (pause == null || holdEnded || vouched != null)) {
            List<AgentOutcome> outcomes = parts == null ? bodies.outcomesByName() : parts.outcomes(stage());
            Conclusion.Builder conclusion = Outcomes.conclude(operation, outcomes);
            if (holdEnded) {
                conclusion
                        .setStatus(operation.getCancelRequested() ? Status.CANCELLED : Status.FAILED)
                        .setError("pause " + operation.getWithinId() + " ended before this operation did");
            } else if (vouched != null && vouched.verdict() != Verdict.INTACT) {
                Outcomes.doubt(
                        conclusion,
                        operation,
                        outcomes,
                        "pause " + operation.getWithinId() + " is " + Phrases.word(vouched.verdict())
                                + why(operation, vouched.trouble()));
            }
            term.keep(operation.getId(), Outcomes.report(outcomes));
            end(Ended.newBuilder().addConclusions(conclusion));
        }
    }

    /** A token that sees this operation need not see a wider pause, or the names of its workers. */
    private String why(Operation operation, String trouble) {
        Operation holder = term.ledger().operations().find(operation.getWithinId());
        boolean visible = holder != null
                && Selector.parse(holder.getSpec().getSelector())
                        .isWithin(Selector.parse(operation.getSpec().getSelector()));
        return visible ? ": " + trouble : "; its receipt says why";
    }

    void claimApplied(String instanceId) {
        if (parts != null) {
            parts.claimApplied(instanceId, stage());
        }
    }

    @Override
    void tick() {
        bodies.tick(false);
    }

    @Override
    void greet(Contact contact) {
        bodies.greet(contact.instanceId());
    }

    @Override
    Bodies bodies(long operationId) {
        return bodies;
    }

    @Override
    List<OperationView.AgentState> states(long operationId) {
        return bodies.states();
    }
}
