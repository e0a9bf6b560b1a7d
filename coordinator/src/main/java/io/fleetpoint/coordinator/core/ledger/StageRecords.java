package io.fleetpoint.coordinator.core.ledger;

import io.fleetpoint.coordinator.core.catalogue.Lane;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.log.Absentee;
import io.fleetpoint.coordinator.log.Began;
import io.fleetpoint.coordinator.log.Cancelled;
import io.fleetpoint.coordinator.log.Claim;
import io.fleetpoint.coordinator.log.Claimed;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.Ended;
import io.fleetpoint.coordinator.log.Ending;
import io.fleetpoint.coordinator.log.Held;
import io.fleetpoint.coordinator.log.Led;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Stage;
import io.fleetpoint.coordinator.log.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Applies the records that move a stage from its beginning to its end. One that no longer fits is void. */
final class StageRecords {
    private final Roster roster;
    private final OperationQueue operations;
    private final Stages stages;
    private final Casting casting;
    private final Journal journal;

    StageRecords(Roster roster, OperationQueue operations, Stages stages, Casting casting, Journal journal) {
        this.roster = roster;
        this.operations = operations;
        this.stages = stages;
        this.casting = casting;
        this.journal = journal;
    }

    void began(Began began, long id, long atMillis) {
        Operation first = operations.find(began.getOperationIds(0));
        if (first == null || !canStart(first)) {
            return;
        }
        Spec spec = first.getSpec();
        List<Member> targets = casting.targets(first);
        List<Member> next = Casting.next(spec, targets);
        Stage.Builder stage = Stage.newBuilder().setId(id).addOperationIds(first.getId());
        Set<String> ignored = new HashSet<>(began.getIgnoredInstanceIdsList());
        for (Member member : next) {
            if (ignored.contains(member.getInstanceId())) {
                stage.addAbsentees(Absentee.newBuilder()
                        .setName(member.getName())
                        .setReason("lost, and ignored as the request asked"));
            } else if (Lane.of(spec).exclusive() && stages.isOccupied(member.getInstanceId())) {
                return;
            } else {
                stage.addMembers(
                        roster.get(member.getInstanceId()) == null
                                ? member.toBuilder().setGone(true).build()
                                : member);
            }
        }
        if (stage.getMembersCount() == 0 || casting.unmetExpectation(spec, stage.getMembersList()) != null) {
            return;
        }
        if (Lane.of(spec) == Lane.SAFEPOINT) {
            stage.addAllAbsentees(roster.recentlyForgotten(spec.getSelector(), atMillis));
        }
        began.getOperationIdsList().stream().skip(1).forEach(passenger -> board(stage, passenger, spec));
        start(first, stage.getId(), targets.subList(next.size(), targets.size()), atMillis);
        stages.add(stage.build());
    }

    private void board(Stage.Builder stage, long operationId, Spec first) {
        Operation passenger = operations.find(operationId);
        if (passenger != null
                && canStart(passenger)
                && roster.select(passenger.getSpec().getSelector()).equals(roster.select(first.getSelector()))) {
            stage.addOperationIds(operationId);
            operations.put(passenger.toBuilder().setStageId(stage.getId()).build());
        }
    }

    private void start(Operation operation, long stageId, List<Member> remaining, long atMillis) {
        Operation.Builder started =
                operation.toBuilder().setStageId(stageId).clearRemaining().addAllRemaining(remaining);
        if (operation.getStatus() == Status.RUNNING) {
            operations.put(started.build());
            return;
        }
        if (operation.getWithinId() != 0) {
            started.setSafepointId(operations.get(operation.getWithinId()).getStageId());
        } else if (Lane.of(operation.getSpec()) == Lane.SAFEPOINT) {
            started.setSafepointId(stageId);
        }
        journal.reach(Status.RUNNING, started.setStartedAtMillis(atMillis));
    }

    private static boolean canStart(Operation operation) {
        return !operation.hasConclusion() && operation.getStageId() == 0 && !operation.getCancelRequested();
    }

    void held(Held held) {
        Stage stage = stages.find(held.getStageId());
        if (stage != null && !stage.getHeld() && !stage.hasEnding()) {
            stages.replace(stage.toBuilder().setHeld(true));
            journal.reach(Status.HELD, operations.get(stage.getOperationIds(0)).toBuilder());
        }
    }

    void ending(Ending ending) {
        Stage stage = stages.find(ending.getStageId());
        if (stage != null && !stage.hasEnding()) {
            stages.replace(stage.toBuilder().setEnding(ending));
        }
    }

    void cancelled(Cancelled cancelled) {
        Operation operation = operations.find(cancelled.getOperationId());
        if (operation == null || operation.hasConclusion()) {
            return;
        }
        operations.put(operation.toBuilder().setCancelRequested(true).build());
        if (Specs.isPause(operation.getSpec())) {
            ending(Ending.newBuilder()
                    .setStageId(operation.getStageId())
                    .setCause(Ending.Cause.CANCELLED)
                    .setDetail("the pause was cancelled")
                    .build());
        }
    }

    void claimed(Claimed claimed, long grant) {
        Stage stage = stages.find(claimed.getStageId());
        if (stage == null) {
            return;
        }
        Stage.Builder updated = stage.toBuilder();
        if (claimed.hasPrevious()) {
            int index = claimed.getPrevious().getPart() - 1;
            updated.setClaims(index, stage.getClaims(index).toBuilder().setOutcome(claimed.getPrevious()));
        }
        if (stage.getClaimsCount() < stages.specOf(stage).getParts()) {
            updated.addClaims(Claim.newBuilder().setGrant(grant).setInstanceId(claimed.getInstanceId()));
        }
        stages.replace(updated);
    }

    void ended(Ended ended, Led by) {
        Stage stage = stages.find(ended.getStageId());
        if (stage == null) {
            return;
        }
        stages.remove(stage);
        Operation first = operations.get(stage.getOperationIds(0));
        for (long id : stage.getOperationIdsList()) {
            Operation.Builder operation = operations.get(id).toBuilder().clearStageId();
            Conclusion conclusion = ended.getConclusionsList().stream()
                    .filter(c -> c.getOperationId() == id)
                    .findFirst()
                    .orElse(null);
            if (conclusion == null) {
                operations.put(operation.addAllOutcomes(ended.getBatchList()).build());
            } else {
                operation.setStartedAtMillis(first.getStartedAtMillis()).setSafepointId(first.getSafepointId());
                journal.conclude(operation, conclusion, by);
            }
        }
    }
}
