package io.fleetpoint.agent.internal.dump;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who waits for whom. A thread waits for at most one other, so cycles never share a thread. */
final class WaitGraph {
    private final Map<Long, Long> ownerByWaiter = new LinkedHashMap<>();

    void add(long waiter, long owner) {
        ownerByWaiter.put(waiter, owner);
    }

    /** Each cycle in the order of waiting, without the threads that only queue behind it. */
    List<List<Long>> cycles() {
        List<List<Long>> cycles = new ArrayList<>();
        Set<Long> seen = new HashSet<>();
        for (Long start : ownerByWaiter.keySet()) {
            List<Long> path = new ArrayList<>();
            Long thread = start;
            while (thread != null && seen.add(thread)) {
                path.add(thread);
                thread = ownerByWaiter.get(thread);
            }
            int entry = path.indexOf(thread);
            if (entry >= 0) {
                cycles.add(List.copyOf(path.subList(entry, path.size())));
            }
        }
        return cycles;
    }

    /** Adds the thread and all that it waits for, directly or not. */
    void collectChain(long start, Set<Long> into) {
        Long thread = start;
        while (thread != null && into.add(thread)) {
            thread = ownerByWaiter.get(thread);
        }
    }
}
