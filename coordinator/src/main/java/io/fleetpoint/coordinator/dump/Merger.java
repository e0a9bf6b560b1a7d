package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Cycle;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.LockWait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Folds in one agent at a time, and keeps nothing of a dump but its distinct stacks and its counts.
 *
 * <p>Once the groups outgrow the budget, a stack that is new is only counted, as {@code ungrouped}.
 */
final class Merger {
    static final long BUDGET_BYTES = 128L << 20;
    static final int DEADLOCKED_THREADS_PER_AGENT = 100;
    private static final int FRAMES_PER_DEADLOCKED_THREAD = 16;

    // Estimates of the heap that each kept thing takes, apart from its text.
    private static final int GROUP_BYTES = 512;
    private static final int ENTRY_BYTES = 80;
    private static final int REFERENCE_BYTES = 4;

    private final List<FleetDump.Agent> agents = new ArrayList<>();
    private final List<FleetDump.Silent> silent = new ArrayList<>();
    private final List<FleetDump.Deadlock> deadlocks = new ArrayList<>();
    private final Map<Tally.Key, Tally> tallies = new LinkedHashMap<>();
    private final Map<String, String> sharedFrames = new HashMap<>();
    private long bytesLeft;

    Merger(long budgetBytes) {
        bytesLeft = budgetBytes;
    }

    void add(Answer answer) {
        if (answer instanceof JvmDump jvm) {
            add(jvm);
        } else {
            silent.add((FleetDump.Silent) answer);
        }
    }

    FleetDump finish(String id, String selector) {
        List<FleetDump.Group> groups = tallies.values().stream()
                .map(Tally::toGroup)
                .sorted(Comparator.comparingInt(FleetDump.Group::count).reversed())
                .toList();
        return new FleetDump(id, selector, agents, silent, groups, deadlocks, List.of());
    }

    private void add(JvmDump jvm) {
        Dump dump = jvm.dump;
        List<String> frames =
                dump.getFramesList().stream().map(Frames::normalised).toList();
        addDeadlocks(jvm, frames);

        Map<Place, List<DumpedThread>> places = new LinkedHashMap<>();
        for (DumpedThread thread : dump.getThreadsList()) {
            if (!thread.getUnmatched()) {
                Place place = new Place(JvmDump.state(thread), thread.getStack());
                places.computeIfAbsent(place, unused -> new ArrayList<>()).add(thread);
            }
        }
        // Stacks that differ in the payload may be equal once normalised.
        Map<Tally, List<DumpedThread>> members = new LinkedHashMap<>();
        int threads = 0;
        int ungrouped = 0;
        for (Map.Entry<Place, List<DumpedThread>> place : places.entrySet()) {
            threads += place.getValue().size();
            CallStack stack = dump.getStacks(place.getKey().stack());
            List<String> lines = stack.getFramesList().stream().map(frames::get).toList();
            Tally tally = tally(new Tally.Key(place.getKey().state(), lines, stack.getTruncated()));
            if (tally == null) {
                ungrouped += place.getValue().size();
            } else {
                members.computeIfAbsent(tally, unused -> new ArrayList<>()).addAll(place.getValue());
            }
        }
        members.forEach((tally, group) -> count(jvm, frames, tally, group));
        agents.add(new FleetDump.Agent(
                jvm.agent,
                jvm.instanceId,
                dump.getJvm().getPid(),
                dump.getJvm().getName() + " " + dump.getJvm().getVersion(),
                Instant.ofEpochMilli(dump.getTakenAtMillis()).toString(),
                threads,
                dump.getLiveThreads(),
                ungrouped,
                dump.getDeadlocksCount()));
    }

    private @Nullable Tally tally(Tally.Key key) {
        Tally tally = tallies.get(key);
        if (tally == null && bytesLeft > 0) {
            Tally.Key kept = new Tally.Key(key.state(), share(key.frames()), key.truncated());
            bytesLeft -= GROUP_BYTES;
            tally = new Tally(kept);
            tallies.put(kept, tally);
        }
        return tally;
    }

    private void count(JvmDump jvm, List<String> frames, Tally tally, List<DumpedThread> threads) {
        bytesLeft -= ENTRY_BYTES;
        Map<Hold, List<DumpedThread>> waiters = new LinkedHashMap<>();
        for (DumpedThread thread : threads) {
            bytesLeft -= tally.add(jvm.agent, thread.getName());
            LockWait awaited = thread.getAwaited();
            if (awaited.getOwnerId() != 0) {
                Hold hold = new Hold(awaited.getLock(), awaited.getOwnerId());
                waiters.computeIfAbsent(hold, unused -> new ArrayList<>()).add(thread);
            }
        }
        for (List<DumpedThread> queue : waiters.values()) {
            DumpedThread first = queue.get(0);
            DumpedThread owner = jvm.owner(first);
            String name = first.getAwaited().getOwnerName();
            String lock = Frames.lock(jvm.awaitedLock(first));
            if (tally.hasRoomForOwner()) {
                bytesLeft -= (long) ENTRY_BYTES + name.length() + lock.length();
            }
            tally.add(new FleetDump.LockOwner(
                    jvm.agent,
                    name,
                    lock,
                    queue.size(),
                    owner == null ? null : JvmDump.state(owner),
                    owner == null ? null : whereabouts(jvm, frames, owner)));
        }
    }

    /** A top frame such as {@code Unsafe.park} says little about what an owner is doing. */
    private static @Nullable String whereabouts(JvmDump jvm, List<String> frames, DumpedThread thread) {
        List<Integer> stack = jvm.stack(thread).getFramesList();
        for (int index : stack) {
            String module = jvm.dump.getFrames(index).getModule();
            if (!module.startsWith("java.") && !module.startsWith("jdk.")) {
                return frames.get(index);
            }
        }
        return stack.isEmpty() ? null : frames.get(stack.get(0));
    }

    private void addDeadlocks(JvmDump jvm, List<String> frames) {
        int room = DEADLOCKED_THREADS_PER_AGENT;
        for (Cycle cycle : jvm.dump.getDeadlocksList()) {
            if (room == 0) {
                return;
            }
            List<DumpedThread> threads = jvm.members(cycle);
            List<FleetDump.Wait> waits = threads.stream()
                    .limit(room)
                    .map(thread -> step(jvm, frames, thread))
                    .toList();
            room -= waits.size();
            boolean timed = threads.stream()
                    .anyMatch(thread -> thread.getAwaited().getKind() == LockWait.Kind.PARK
                            && thread.getState() == DumpedThread.State.TIMED_WAITING);
            deadlocks.add(new FleetDump.Deadlock(
                    jvm.agent, waits.stream().map(FleetDump.Wait::thread).toList(), timed, waits));
        }
    }

    private FleetDump.Wait step(JvmDump jvm, List<String> frames, DumpedThread thread) {
        List<String> innermost = jvm.stack(thread).getFramesList().stream()
                .limit(bytesLeft > 0 ? FRAMES_PER_DEADLOCKED_THREAD : 0)
                .map(frames::get)
                .toList();
        return new FleetDump.Wait(
                thread.getName(),
                Frames.lock(jvm.awaitedLock(thread)),
                thread.getAwaited().getOwnerName(),
                share(innermost));
    }

    /** The same frames, as the one copy of each that the whole fleet shares. */
    private List<String> share(List<String> frames) {
        List<String> shared = new ArrayList<>(frames.size());
        for (String frame : frames) {
            String known = sharedFrames.putIfAbsent(frame, frame);
            bytesLeft -= REFERENCE_BYTES + (known == null ? (long) ENTRY_BYTES + frame.length() : 0);
            shared.add(known == null ? frame : known);
        }
        return shared;
    }

    private record Place(String state, int stack) {}

    private record Hold(int lock, long ownerId) {}
}
