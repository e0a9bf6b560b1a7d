package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.core.catalogue.Schedule;
import io.fleetpoint.coordinator.core.ledger.Applied;
import io.fleetpoint.coordinator.core.ledger.Checkpoint;
import io.fleetpoint.coordinator.core.ledger.Ledger;
import io.fleetpoint.coordinator.core.ledger.Views;
import io.fleetpoint.coordinator.core.presence.Sighting;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.Led;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's loop, on every node. A follower only applies the log. An elected node first writes
 * a record of its own, and acts only once that is applied, since everything committed earlier then is too.
 *
 * <p>An exception does not end the node. A record that throws is undone, and a leader whose own state is in doubt
 * steps down, which the protocol survives as it does a crash.
 */
public final class VmThread {
    /** An agent notices a dead link within three seconds, and leaves at most two between dials. */
    public static final Duration REDIAL_WAIT = Duration.ofSeconds(5);

    private static final long NOT_ELECTED = -1;
    private static final int ID_OFFSETS = 900_000;

    private final Consumer<Effect> effects;
    private final Checkpoint checkpoint = new Checkpoint();
    private Ledger ledger = new Ledger(Snapshot.getDefaultInstance());
    private List<Schedule> schedules = List.of();
    private long electedTerm = NOT_ELECTED;
    private Duration redialWait = REDIAL_WAIT;
    private long roomBytes;
    private @Nullable Leadership leadership;

    public VmThread(Consumer<Effect> effects) {
        this.effects = effects;
    }

    /** Sets what this node submits by itself whenever it comes to lead. */
    public void schedule(List<Schedule> configured) {
        schedules = List.copyOf(configured);
    }

    /** Sets how long a new cluster waits for running agents before its first safepoint. */
    public void awaitRedials(Duration wait) {
        redialWait = wait;
    }

    public void on(Event event, Moment now) {
        if (leadership != null) {
            leadership.advanceTo(now);
        }
        if (event instanceof Event.Committed committed) {
            committed.records().forEach(record -> apply(record, now));
        } else if (event instanceof Event.Elected elected) {
            standFor(elected, now);
        } else if (event instanceof Event.Deposed) {
            resign();
        } else if (event instanceof Event.Room room) {
            roomBytes = room.bytes();
        }
        if (leadership != null) {
            try {
                leadership.on(event);
            } catch (RuntimeException bug) {
                Bugs.report(bug, event, effects);
                stepDown();
            }
        } else if (event instanceof Event.Asked asked) {
            effects.accept(new Effect.Answer(
                    asked.caller(), new Reply.Refused(Problem.of(503, "there is no leader yet; try again shortly"))));
        } else if (event instanceof Event.Frame frame) {
            effects.accept(new Effect.Hangup(frame.connection(), "this node is not the leader"));
        }
    }

    private void standFor(Event.Elected elected, Moment now) {
        resign();
        electedTerm = elected.term();
        Led.Builder led = Led.newBuilder()
                .setTerm(elected.term())
                .setNode(elected.node())
                .setClusterId(elected.clusterId())
                .setFormat(Ledger.FORMAT)
                .setIdOffset(Math.floorMod(elected.clusterId().hashCode(), ID_OFFSETS));
        effects.accept(new Effect.Propose(
                elected.term(),
                LogRecord.newBuilder().setAtMillis(now.wallMillis()).setLed(led).build()));
    }

    private void apply(LogRecord record, Moment now) {
        if (record.hasLed() && record.getLed().getTerm() > electedTerm) {
            resign();
        }
        Applied applied;
        try {
            applied = ledger.apply(record);
        } catch (RuntimeException bug) {
            if (record.getBodyCase() == LogRecord.BodyCase.BODY_NOT_SET) {
                // Newer nodes did apply it, so to go on would be to differ from them.
                throw bug;
            }
            Bugs.report(bug, record, leading(), effects);
            stepDown();
            ledger = checkpoint.skipRecord();
            return;
        }
        checkpoint.applied(record, ledger);
        try {
            react(record, applied, now);
        } catch (RuntimeException bug) {
            Bugs.report(bug, record, leading(), effects);
            stepDown();
        }
        applied.changes().forEach(change -> effects.accept(new Effect.Changed(change, leading())));
        applied.retired().forEach(id -> effects.accept(new Effect.Retired(id)));
    }

    private void react(LogRecord record, Applied applied, Moment now) {
        if (leadership != null) {
            leadership.applied(record, applied);
        } else if (record.hasLed() && record.getLed().getTerm() == electedTerm) {
            leadership =
                    new Leadership(new Term(ledger, effects, () -> roomBytes, now), schedules, redialWait.toMillis());
        }
    }

    private void stepDown() {
        long term = electedTerm;
        resign();
        if (term != NOT_ELECTED) {
            effects.accept(new Effect.StepDown(term));
        }
    }

    private void resign() {
        if (leadership != null) {
            leadership.resign();
        }
        leadership = null;
        electedTerm = NOT_ELECTED;
    }

    /** Whether this node serves requests and agents. */
    public boolean leading() {
        return leadership != null;
    }

    /** How many records have been applied. */
    public long position() {
        return ledger.position();
    }

    public Snapshot snapshot() {
        return ledger.snapshot();
    }

    /** Replaces all durable state. */
    public void restore(Snapshot snapshot) {
        resign();
        ledger = new Ledger(snapshot);
        checkpoint.reset(snapshot);
    }

    /** The latest leader that the applied log names. */
    public Led led() {
        return ledger.led();
    }

    public List<Node> nodes() {
        return ledger.nodes();
    }

    public Gauges gauges(Moment now) {
        if (leadership == null) {
            return Gauges.NONE;
        }
        leadership.advanceTo(now);
        return leadership.gauges();
    }

    /** Every agent, in no order; empty unless this node leads. */
    public Optional<List<Sighting>> sightings() {
        return Optional.ofNullable(leadership).map(Leadership::sightings);
    }

    /** The operation, if this node knows it to have ended. Only a correction changes it, so any node may serve it. */
    public Optional<Reply.Found> ended(long operationId) {
        return Optional.ofNullable(ledger.operations().find(operationId))
                .filter(Operation::hasConclusion)
                .map(Views::found);
    }

    public Optional<Enrolled> agent(String instanceId) {
        return Optional.ofNullable(ledger.roster().get(instanceId));
    }

    /** The most payloads that a running operation can have: those of its earlier batches, and one from each other agent. */
    public int payloadsExpected(long operationId) {
        Operation operation = ledger.operations().get(operationId);
        long stored = operation.getOutcomesList().stream()
                .filter(outcome -> !outcome.getPayloadNode().isEmpty())
                .count();
        return (int) stored
                + ledger.stages().get(operation.getStageId()).getMembersCount()
                + operation.getRemainingCount();
    }

    public boolean wantsPayload(long operationId, String instanceId) {
        return leadership != null && leadership.wantsPayload(operationId, instanceId);
    }
}
