package io.fleetpoint.coordinator.core.ledger;

import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.coordinator.log.Absentee;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.coordinator.log.Removed;
import io.fleetpoint.coordinator.log.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The agents that have joined and not left, and those forgotten lately. Who is connected is not durable. */
public final class Roster {
    private static final int FORGOTTEN_KEPT = 1000;
    private static final long RECENT_MILLIS = Duration.ofHours(1).toMillis();
    private static final int SELECTIONS_CACHED = 256;

    private final Map<String, Enrolled> agents = new LinkedHashMap<>();
    private final Deque<Snapshot.Forgotten> forgotten = new ArrayDeque<>();
    private final Map<String, List<Enrolled>> selections = new HashMap<>();

    Roster(Snapshot snapshot) {
        snapshot.getAgentsList().forEach(agent -> agents.put(agent.getInstanceId(), agent));
        forgotten.addAll(snapshot.getForgottenList());
    }

    void saveTo(Snapshot.Builder snapshot) {
        snapshot.addAllAgents(agents.values()).addAllForgotten(forgotten);
    }

    public @Nullable Enrolled get(String instanceId) {
        return agents.get(instanceId);
    }

    public Collection<Enrolled> all() {
        return Collections.unmodifiableCollection(agents.values());
    }

    /** The matching agents, by name. */
    public List<Enrolled> select(String selector) {
        if (selections.size() >= SELECTIONS_CACHED) {
            selections.clear();
        }
        return selections.computeIfAbsent(
                selector,
                text -> agents.values().stream()
                        .filter(Selector.parse(text)::matches)
                        .sorted(Comparator.comparing(Enrolled::getName))
                        .toList());
    }

    /** Matching agents that may still be running, though no pause can reach them any more. */
    List<Absentee> recentlyForgotten(String selector, long nowMillis) {
        Selector parsed = Selector.parse(selector);
        return forgotten.stream()
                .filter(f -> nowMillis - f.getAtMillis() <= RECENT_MILLIS && parsed.matches(f.getAgent()))
                .map(f -> Absentee.newBuilder()
                        .setName(f.getAgent().getName())
                        .setReason("forgotten at " + Instant.ofEpochMilli(f.getAtMillis()) + ": " + f.getReason())
                        .build())
                .toList();
    }

    boolean join(Enrolled agent) {
        selections.clear();
        forgotten.removeIf(f -> f.getAgent().getInstanceId().equals(agent.getInstanceId()));
        return agents.putIfAbsent(agent.getInstanceId(), agent) == null;
    }

    @Nullable
    Enrolled remove(Removed removed, long atMillis) {
        selections.clear();
        Enrolled agent = agents.remove(removed.getInstanceId());
        if (agent != null && !removed.getLeft()) {
            forgotten.addLast(Snapshot.Forgotten.newBuilder()
                    .setAgent(agent)
                    .setAtMillis(atMillis)
                    .setReason(removed.getReason())
                    .build());
            if (forgotten.size() > FORGOTTEN_KEPT) {
                forgotten.removeFirst();
            }
        }
        return agent;
    }
}
