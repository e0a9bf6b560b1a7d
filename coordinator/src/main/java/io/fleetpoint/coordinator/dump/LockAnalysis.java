package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.dump.Cycle;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.LockWait;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fleet's deadlocks, and the threads that hold up the most others. */
final class LockAnalysis {
    static final int DEADLOCKED_THREADS_PER_AGENT = 100;

    private static final int BLOCKERS = 20;
    private static final int FRAMES = 16;
    private static final int LOCKS_PER_BLOCKER = 5;
    private static final int LONGEST_CHAIN = 64;

    private final List<FleetDump.Deadlock> deadlocks = new ArrayList<>();
    private final List<FleetDump.Blocker> blockers = new ArrayList<>();

    List<FleetDump.Deadlock> deadlocks() {
        return deadlocks;
    }

    List<FleetDump.Blocker> blockers() {
        return blockers;
    }

    /** Returns the agent's first deadlock that no timeout will end. */
    FleetDump.@Nullable Deadlock add(JvmDump jvm, AnalysedStacks stacks, boolean withFrames) {
        int first = deadlocks.size();
        addDeadlocks(jvm, stacks, withFrames ? FRAMES : 0);
        addBlockers(jvm, stacks);
        return deadlocks.subList(first, deadlocks.size()).stream()
                .filter(deadlock -> !deadlock.timed())
                .findFirst()
                .orElse(null);
    }

    private void addDeadlocks(JvmDump jvm, AnalysedStacks stacks, int frames) {
        int room = DEADLOCKED_THREADS_PER_AGENT;
        for (Cycle cycle : jvm.dump.getDeadlocksList()) {
            if (room == 0) {
                return;
            }
            List<DumpedThread> threads = jvm.members(cycle);
            List<FleetDump.Wait> waits = threads.stream()
                    .limit(room)
                    .map(thread -> new FleetDump.Wait(
                            FrameText.name(thread.getName(), thread.getId()),
                            FrameText.lock(jvm.awaitedLock(thread)),
                            FrameText.name(
                                    thread.getAwaited().getOwnerName(),
                                    thread.getAwaited().getOwnerId()),
                            stacks.of(thread).site(),
                            stacks.of(thread).frames().stream().limit(frames).toList()))
                    .toList();
            room -= waits.size();
            boolean timed = threads.stream()
                    .anyMatch(thread -> thread.getAwaited().getKind() == LockWait.Kind.PARK
                            && thread.getState() == DumpedThread.State.TIMED_WAITING);
            deadlocks.add(new FleetDump.Deadlock(
                    jvm.agent, waits.stream().map(FleetDump.Wait::thread).toList(), timed, waits));
        }
    }

    /** Each waiter counts against the end of its chain, or against the first deadlocked thread in it. */
    private void addBlockers(JvmDump jvm, AnalysedStacks stacks) {
        Set<Long> deadlocked = new HashSet<>();
        jvm.dump.getDeadlocksList().forEach(cycle -> deadlocked.addAll(cycle.getThreadIdsList()));
        Map<Long, Waiters> waitersByBlocker = new LinkedHashMap<>();
        for (DumpedThread waiter : jvm.dump.getThreadsList()) {
            DumpedThread last = null;
            DumpedThread root = waiter;
            for (int hops = 0; hops < LONGEST_CHAIN && !deadlocked.contains(root.getId()); hops++) {
                DumpedThread owner = root.getAwaited().getKind() == LockWait.Kind.WAIT ? null : jvm.owner(root);
                if (owner == null || !root.hasAwaited()) {
                    break;
                }
                last = root;
                root = owner;
            }
            if (last != null) {
                DumpedThread head = root;
                Waiters waiters = waitersByBlocker.computeIfAbsent(root.getId(), id -> new Waiters(head));
                waiters.blocked += JvmDump.count(waiter);
                if (waiters.holds.size() < LOCKS_PER_BLOCKER) {
                    waiters.holds.add(FrameText.lock(jvm.awaitedLock(last)));
                }
            }
        }
        for (Waiters waiters : waitersByBlocker.values()) {
            AnalysedStack stack = stacks.of(waiters.head);
            blockers.add(new FleetDump.Blocker(
                    jvm.agent,
                    FrameText.name(waiters.head.getName(), waiters.head.getId()),
                    waiters.blocked,
                    List.copyOf(waiters.holds),
                    JvmDump.state(waiters.head),
                    stack.site(),
                    stack.frames().stream().limit(FRAMES).toList()));
        }
        blockers.sort(Comparator.comparingInt(FleetDump.Blocker::blocked).reversed());
        blockers.subList(Math.min(BLOCKERS, blockers.size()), blockers.size()).clear();
    }

    private static final class Waiters {
        final DumpedThread head;
        final Set<String> holds = new LinkedHashSet<>();
        int blocked;

        Waiters(DumpedThread head) {
            this.head = head;
        }
    }
}
