package io.fleetpoint.coordinator.core.stage;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.core.Phrases;
import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import io.fleetpoint.coordinator.core.catalogue.OperationType;
import io.fleetpoint.coordinator.core.presence.Contact;
import io.fleetpoint.coordinator.core.presence.Presence;
import io.fleetpoint.coordinator.core.safepoint.Accounts;
import io.fleetpoint.coordinator.core.safepoint.Lease;
import io.fleetpoint.coordinator.core.safepoint.Stop;
import io.fleetpoint.coordinator.core.safepoint.Verdict;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.ResumeCause;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stops a stage's agents, runs its operations' bodies one after another while they stand, and resumes them. */
final class StoppedBodies {
    /** After this long at the safepoint, operations that only share it wait for the next one. */
    private static final long SHARING_BUDGET_MILLIS = 1000;

    private final Term term;
    private final Presence presence;
    private final Stage stage;
    private final Stop stop;
    private final Lease lease;
    private final long leaseMillis;
    private final Map<Long, Bodies> started = new LinkedHashMap<>();
    private final Deque<Long> turns;
    private @Nullable Bodies current;
    private @Nullable String abortReason;

    StoppedBodies(Term term, Presence presence, Stage stage, boolean inherited) {
        Spec spec = term.ledger().stages().specOf(stage);
        this.term = term;
        this.presence = presence;
        this.stage = stage;
        this.stop = new Stop(term, presence, stage, spec);
        this.leaseMillis = spec.getLeaseMillis();
        this.lease = new Lease(term, presence, stop);
        this.turns = new ArrayDeque<>(stage.getOperationIdsList());
        if (inherited) {
            abort("the leader changed during the safepoint", ResumeCause.RESUME_ABORTED);
            while (!turns.isEmpty()) {
                begin(operation(turns.removeFirst()), true);
            }
        } else {
            stop.close();
        }
    }

    void step() {
        if (stop.phase() == Stop.Phase.RESUMING) {
            return;
        }
        String obstacle = stop.obstacle();
        if (obstacle != null) {
            // A body that is running is better off among the workers that still stand.
            if (current == null || current.ran()) {
                abort(obstacle, ResumeCause.RESUME_ABORTED);
            }
        } else if (stop.phase() == Stop.Phase.SEALED) {
            takeTurns();
        } else if (operation(stage.getOperationIds(0)).getCancelRequested()) {
            abort("it was cancelled", ResumeCause.RESUME_CANCELLED);
        }
    }

    private void takeTurns() {
        while (current == null || current.ran()) {
            if (turns.isEmpty() || (current != null && stop.timeline().millisSinceSeal() >= SHARING_BUDGET_MILLIS)) {
                stop.resume(
                        started.keySet().stream().allMatch(id -> operation(id).getCancelRequested())
                                ? ResumeCause.RESUME_CANCELLED
                                : ResumeCause.RESUME_RELEASED);
                return;
            }
            Operation next = operation(turns.removeFirst());
            if (started.isEmpty() || !next.getCancelRequested()) {
                begin(next, false);
            }
        }
    }

    private void begin(Operation operation, boolean inherited) {
        Bodies bodies = new Bodies(term, presence, operation, stage.getId());
        if (inherited) {
            bodies.inquire();
        }
        if (!Catalogue.has(operation.getSpec(), OperationType.Trait.NO_BODY)) {
            stage.getMembersList().stream()
                    .filter(member -> !member.getLate())
                    .forEach(member -> bodies.start(member, stage.getId(), 0, inherited));
        }
        started.put(operation.getId(), bodies);
        current = bodies;
    }

    private void abort(String reason, ResumeCause cause) {
        abortReason = reason;
        stop.resume(cause);
        started.values().stream().filter(bodies -> !bodies.ran()).forEach(Bodies::abandon);
    }

    void tick() {
        stop.tick();
        boolean standing = stop.phase() != Stop.Phase.RESUMING;
        started.forEach((operationId, bodies) -> {
            if (operation(operationId).getCancelRequested()) {
                bodies.abandon();
            }
            bodies.tick(standing);
        });
        // The lease is short, so that a dead leader frees the fleet soon; a long body needs it renewed.
        if (stop.phase() == Stop.Phase.SEALED) {
            lease.tick();
            if (lease.poll() == null && !lease.isOpen() && lease.millisSinceRound() >= leaseMillis / 3) {
                lease.renew(leaseMillis);
            }
        }
    }

    void greet(Contact contact) {
        stop.greet(contact);
        started.values().forEach(bodies -> bodies.greet(contact.instanceId()));
    }

    boolean finished() {
        return stop.settled() && started.values().stream().allMatch(Bodies::finished);
    }

    Stop stop() {
        return stop;
    }

    /** Null if the operation's turn never came. */
    @Nullable
    Bodies bodies(long operationId) {
        return started.get(operationId);
    }

    /** Why the stop cannot be vouched for, or null if everyone stood still throughout. */
    @Nullable
    String trouble() {
        Accounts accounts = stop.accounts();
        if (abortReason != null) {
            return accounts.blame(abortReason);
        }
        return accounts.verdict() == Verdict.INTACT
                ? accounts.resumeFailure()
                : "the safepoint is " + Phrases.word(accounts.verdict()) + ": " + accounts.trouble();
    }

    List<OperationView.AgentState> states(long operationId) {
        Bodies bodies = started.get(operationId);
        List<OperationView.AgentState> states = bodies == null ? List.of() : bodies.states();
        return states.isEmpty() ? stop.accounts().states() : states;
    }

    void log() {
        String what = stage.getOperationIdsList().stream()
                .filter(id -> id == stage.getOperationIds(0) || started.containsKey(id))
                .map(id -> operation(id).getSpec().getType())
                .collect(Collectors.joining(", "));
        stop.timeline()
                .log(
                        stage,
                        what,
                        abortReason != null
                                ? Verdict.ABORTED
                                : Phrases.word(stop.accounts().verdict()),
                        stop.accounts());
    }

    private Operation operation(long id) {
        return term.ledger().operations().get(id);
    }
}
