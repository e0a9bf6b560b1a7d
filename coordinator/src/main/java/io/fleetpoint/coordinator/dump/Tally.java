package io.fleetpoint.coordinator.dump;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One group while it grows. It keeps a count for each agent and a few examples, nothing for each thread. */
final class Tally {
    private static final int NAMES = 5;
    private static final int OWNERS = 5;

    /** What makes threads equal. */
    record Key(String state, List<String> frames, boolean truncated) {}

    private final Key key;
    private final Map<String, Integer> agents = new LinkedHashMap<>();
    private final List<String> names = new ArrayList<>();
    private final List<FleetDump.LockOwner> owners = new ArrayList<>();
    private int count;

    Tally(Key key) {
        this.key = key;
    }

    /** Counts a thread, and returns the characters of its name that are kept. */
    int add(String agent, String threadName) {
        count++;
        agents.merge(agent, 1, Integer::sum);
        if (names.size() == NAMES || names.contains(threadName)) {
            return 0;
        }
        names.add(threadName);
        return threadName.length();
    }

    boolean hasRoomForOwner() {
        return owners.size() < OWNERS;
    }

    void add(FleetDump.LockOwner owner) {
        owners.add(owner);
        owners.sort(Comparator.comparingInt(FleetDump.LockOwner::waiters).reversed());
        if (owners.size() > OWNERS) {
            owners.remove(OWNERS);
        }
    }

    FleetDump.Group toGroup() {
        return new FleetDump.Group(count, agents, key.state(), key.frames(), key.truncated(), names, owners);
    }
}
