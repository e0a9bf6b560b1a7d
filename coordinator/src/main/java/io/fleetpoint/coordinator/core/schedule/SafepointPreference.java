package io.fleetpoint.coordinator.core.schedule;

import io.fleetpoint.coordinator.core.catalogue.Lane;
import io.fleetpoint.coordinator.core.state.Roster;
import io.fleetpoint.coordinator.log.Member;
import io.fleetpoint.coordinator.log.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * HotSpot's preference of ten safepoint operations to one of the medium list.
 *
 * <p>It is counted for each selector, among operations that compete for an agent, so that traffic on
 * other agents neither hastens nor starves anything.
 */
final class SafepointPreference {
    private static final int SAFEPOINTS_PER_MEDIUM = 10;

    private final Roster roster;
    private final Map<String, Integer> overtaken = new HashMap<>();

    SafepointPreference(Roster roster) {
        this.roster = roster;
    }

    /** The two lists as one: the safepoint list first, behind any medium operation whose turn has come. */
    List<Operation> order(List<Operation> safepoint, List<Operation> medium) {
        List<Operation> order = new ArrayList<>(safepoint.size() + medium.size());
        List<Operation> rest = new ArrayList<>();
        Set<String> selectors = new HashSet<>();
        for (Operation operation : medium) {
            String selector = operation.getSpec().getSelector();
            selectors.add(selector);
            (overtaken.computeIfAbsent(selector, first -> 0) >= SAFEPOINTS_PER_MEDIUM ? order : rest).add(operation);
        }
        overtaken.keySet().retainAll(selectors);
        order.addAll(safepoint);
        order.addAll(rest);
        return order;
    }

    void started(Lane lane, List<Member> members) {
        if (overtaken.isEmpty()) {
            return;
        }
        Set<String> ids = members.stream().map(Member::getInstanceId).collect(Collectors.toSet());
        overtaken.replaceAll((selector, count) -> {
            boolean competes = roster.select(selector).stream().anyMatch(agent -> ids.contains(agent.getInstanceId()));
            return !competes ? count : lane == Lane.SAFEPOINT ? count + 1 : 0;
        });
    }
}
