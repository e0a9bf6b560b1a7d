package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The merged dump, which is also its JSON.
 *
 * @param groups largest first
 */
record FleetDump(
        String id,
        String selector,
        List<Agent> agents,
        List<Silent> silent,
        List<Group> groups,
        List<Deadlock> deadlocks,
        List<Outlier> outliers) {

    /**
     * An agent that answered.
     *
     * @param threads those that the filter matched, of {@code liveThreads}
     * @param ungrouped those of {@code threads} that are in no group, because the merge had reached its limit
     * @param deadlocks how many it has, listed or not
     */
    record Agent(
            String name,
            String instanceId,
            long pid,
            String jvm,
            String takenAt,
            int threads,
            int liveThreads,
            int ungrouped,
            int deadlocks) {}

    record Silent(String name, @Nullable String lastSeenAt, String reason) implements Answer {
        /** Why it is silent and since when, on one line. */
        String explanation() {
            return Text.oneLine(lastSeenAt == null ? reason : reason + " (last seen " + lastSeenAt + ")");
        }
    }

    /**
     * Threads in the same state with the same stack.
     *
     * @param truncated whether the outermost frames were left off
     * @param threads the first few distinct names
     * @param lockOwners the few that hold up the most of these threads
     */
    record Group(
            int count,
            Map<String, Integer> agents,
            String state,
            List<String> frames,
            boolean truncated,
            List<String> threads,
            List<LockOwner> lockOwners) {}

    /**
     * A thread that holds a lock for which {@code waiters} threads of a group wait.
     *
     * @param state null if the owner is not in the dump
     * @param at its innermost frame outside the JDK, or else its innermost
     */
    record LockOwner(
            String agent,
            String thread,
            String lock,
            int waiters,
            @Nullable String state,
            @Nullable String at) {}

    /**
     * A cycle: each thread waits for the next.
     *
     * @param timed whether one of the waits has a timeout, so that the cycle may come apart
     */
    record Deadlock(String agent, List<String> threads, boolean timed, List<Wait> waits) {}

    /** One step of a deadlock, with the innermost frames of the waiting thread. */
    record Wait(String thread, String lock, String heldBy, List<String> frames) {}

    record Outlier(String agent, String reason) {}
}
