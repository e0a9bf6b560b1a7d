package io.fleetpoint.coordinator.core.schedule;

import io.fleetpoint.coordinator.core.state.OpenStages;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Status;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** During one look through a lane: the agents that are wanted by something further ahead. */
final class ReservedAgents {
    private final boolean exclusive;
    private final Set<String> taken = new HashSet<>();
    private final Set<Selection> seen = new HashSet<>();

    /** Two queued operations that are alike in these want the same agents. */
    private record Selection(String selector, Spec.Rolling rolling) {
        static Selection of(Operation operation) {
            return new Selection(
                    operation.getSpec().getSelector(), operation.getSpec().getRolling());
        }
    }

    ReservedAgents(boolean exclusive) {
        this.exclusive = exclusive;
    }

    void take(List<Member> members) {
        members.forEach(member -> taken.add(member.getInstanceId()));
    }

    boolean isFree(List<Member> members, OpenStages stages) {
        return members.stream()
                .map(Member::getInstanceId)
                .noneMatch(id -> taken.contains(id) || (exclusive && stages.isOccupied(id)));
    }

    /** Whatever comes later and wants the same agents as this operation must wait as well. */
    void skip(Operation operation) {
        if (operation.getStatus() == Status.QUEUED) {
            seen.add(Selection.of(operation));
        }
    }

    /** Spares a long queue the work of selecting the same agents for each of its operations. */
    boolean repeats(Operation operation) {
        return operation.getStatus() == Status.QUEUED && seen.contains(Selection.of(operation));
    }
}
