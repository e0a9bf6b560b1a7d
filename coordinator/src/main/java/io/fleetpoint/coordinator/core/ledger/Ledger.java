package io.fleetpoint.coordinator.core.ledger;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.Led;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Removed;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.log.Submitted;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Everything that must survive: the result of applying the log. */
public final class Ledger {
    private final Map<String, Node> nodes = new TreeMap<>();
    private final Roster roster;
    private final OperationQueue operations;
    private final Stages stages;
    private final Casting casting;
    private final Journal journal;
    private final Admissions admissions;
    private final StageRecords stageRecords;
    private long position;
    private Led led;

    public Ledger(Snapshot snapshot) {
        position = snapshot.getPosition();
        led = snapshot.getLed();
        snapshot.getNodesList().forEach(node -> nodes.put(node.getId(), node));
        roster = new Roster(snapshot);
        operations = new OperationQueue(snapshot);
        stages = new Stages(snapshot, operations);
        casting = new Casting(roster, stages);
        journal = new Journal(operations);
        admissions = new Admissions(snapshot, operations, stages, journal);
        stageRecords = new StageRecords(roster, operations, stages, casting, journal);
    }

    public Snapshot snapshot() {
        Snapshot.Builder snapshot =
                Snapshot.newBuilder().setPosition(position).setLed(led).addAllNodes(nodes.values());
        roster.saveTo(snapshot);
        operations.saveTo(snapshot);
        stages.saveTo(snapshot);
        admissions.saveTo(snapshot);
        return snapshot.build();
    }

    public Applied apply(LogRecord record) {
        long at = record.getAtMillis();
        journal.open(++position, at);
        switch (record.getBodyCase()) {
            case SUBMITTED -> {
                return submitted(record.getSubmitted(), at);
            }
            case LED -> elected(record.getLed());
            case ANNOUNCED -> nodes.put(record.getAnnounced().getId(), record.getAnnounced());
            case JOINED -> joined(record.getJoined());
            case REMOVED -> removed(record.getRemoved(), at);
            case DROPPED -> dropped(record.getDropped().getConclusion());
            case BEGAN -> stageRecords.began(record.getBegan(), position, at);
            case HELD -> stageRecords.held(record.getHeld());
            case ENDING -> stageRecords.ending(record.getEnding());
            case CANCELLED -> stageRecords.cancelled(record.getCancelled());
            case CLAIMED -> stageRecords.claimed(record.getClaimed(), position);
            case ENDED -> stageRecords.ended(record.getEnded(), led);
            case CONFIRMED -> {}
            case BODY_NOT_SET ->
                throw new IllegalStateException(
                        "log record " + position + " was written by a newer Fleetpoint; upgrade this node");
        }
        return journal.close(0, null);
    }

    private Applied submitted(Submitted submitted, long atMillis) {
        try {
            return journal.close(admissions.admit(submitted, position, atMillis), null);
        } catch (ProblemException refused) {
            return journal.close(0, refused.problem());
        }
    }

    private void elected(Led next) {
        led = led.getClusterId().isEmpty()
                ? next
                : next.toBuilder().setClusterId(led.getClusterId()).build();
        nodes.put(next.getNode().getId(), next.getNode());
        journal.note("leader-elected", null, null, next.getNode().getId());
    }

    private void joined(Enrolled agent) {
        if (roster.join(agent)) {
            stages.admit(agent);
            journal.note("agent-joined", null, agent.getName(), null);
        }
    }

    private void removed(Removed removed, long atMillis) {
        Enrolled agent = roster.remove(removed, atMillis);
        if (agent != null) {
            stages.dismiss(removed);
            journal.note(removed.getLeft() ? "agent-left" : "agent-forgotten", null, agent.getName(), null);
        }
    }

    private void dropped(Conclusion conclusion) {
        Operation operation = operations.find(conclusion.getOperationId());
        if (operation != null && !operation.hasConclusion() && operation.getStageId() == 0) {
            journal.conclude(operation.toBuilder(), conclusion, led);
        }
    }

    /** How many records have been applied. */
    public long position() {
        return position;
    }

    /** The latest leader's first record, with the cluster's id. */
    public Led led() {
        return led;
    }

    public List<Node> nodes() {
        return List.copyOf(nodes.values());
    }

    public Roster roster() {
        return roster;
    }

    public OperationQueue operations() {
        return operations;
    }

    public Stages stages() {
        return stages;
    }

    public Casting casting() {
        return casting;
    }
}
