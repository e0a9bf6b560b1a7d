package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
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
 * Folds in one agent at a time, and keeps nothing of a dump but its distinct stacks, its counts and a small profile.
 *
 * <p>Once the groups outgrow the budget, a stack that is new is only counted, as {@code ungrouped}.
 */
final class Merger {
    static final long BUDGET_BYTES = 128L << 20;

    // Estimates of the heap that each kept thing takes, apart from its text.
    private static final int GROUP_BYTES = 512;
    private static final int ENTRY_BYTES = 80;
    private static final int FRAME_BYTES = 480;
    private static final int REFERENCE_BYTES = 4;

    private final DumpView view;
    private final List<FleetDump.Agent> agents = new ArrayList<>();
    private final List<FleetDump.Silent> silent = new ArrayList<>();
    private final List<Profile> profiles = new ArrayList<>();
    private final Locks locks = new Locks();
    private final Map<Tally.Key, Tally> tallies = new LinkedHashMap<>();
    private final Map<Frame, Place.Step> steps = new HashMap<>();
    private long bytesLeft;

    Merger(long budgetBytes, DumpView view) {
        this.bytesLeft = budgetBytes;
        this.view = view;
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
                .sorted(Comparator.comparingLong(FleetDump.Group::count).reversed())
                .toList();
        return new FleetDump(
                id,
                selector,
                view.compareBy(),
                agents,
                silent,
                groups,
                locks.deadlocks(),
                Outliers.among(profiles),
                locks.blockers());
    }

    private void add(JvmDump jvm) {
        Dump dump = jvm.dump;
        Places places = new Places(dump, this::read);
        Profile profile = new Profile(
                jvm.agent, dump.getLabelsMap().get(view.compareBy()), locks.add(jvm, places, bytesLeft > 0));
        Map<Spot, List<DumpedThread>> spots = new LinkedHashMap<>();
        int threads = 0;
        int idle = 0;
        int virtual = 0;
        for (DumpedThread thread : dump.getThreadsList()) {
            if (!thread.getUnmatched()) {
                Activity activity = Activity.of(dump, thread, places.of(thread));
                profile.add(dump, thread, places.of(thread), activity);
                threads += JvmDump.count(thread);
                idle += activity == Activity.IDLE ? JvmDump.count(thread) : 0;
                virtual += thread.getKind() == DumpedThread.Kind.VIRTUAL ? JvmDump.count(thread) : 0;
                if (activity != Activity.IDLE || view.idle()) {
                    Spot spot = new Spot(JvmDump.kind(thread), activity, JvmDump.state(thread), thread.getStack());
                    spots.computeIfAbsent(spot, unused -> new ArrayList<>()).add(thread);
                }
            }
        }
        profiles.add(profile.trimmed());
        agents.add(new FleetDump.Agent(
                jvm.agent,
                jvm.instanceId,
                profile.cohort,
                dump.getJvm().getPid(),
                dump.getJvm().getName() + " " + dump.getJvm().getVersion(),
                Instant.ofEpochMilli(dump.getTakenAtMillis()).toString(),
                dump.getSamples(),
                threads,
                dump.getLiveThreads(),
                idle,
                virtual,
                group(jvm, places, spots),
                dump.getDeadlocksCount(),
                List.copyOf(dump.getGapsList())));
    }

    /** Returns how many threads found no group. Stacks that differ in the payload may be equal once normalised. */
    private int group(JvmDump jvm, Places places, Map<Spot, List<DumpedThread>> spots) {
        Map<Tally, List<DumpedThread>> members = new LinkedHashMap<>();
        int ungrouped = 0;
        for (Map.Entry<Spot, List<DumpedThread>> entry : spots.entrySet()) {
            Spot spot = entry.getKey();
            Tally tally = tally(new Tally.Key(
                    spot.kind(),
                    spot.activity(),
                    spot.state(),
                    places.of(entry.getValue().get(0))));
            if (tally == null) {
                ungrouped += entry.getValue().stream().mapToInt(JvmDump::count).sum();
            } else {
                members.computeIfAbsent(tally, unused -> new ArrayList<>()).addAll(entry.getValue());
            }
        }
        members.forEach((tally, group) -> count(jvm, places, tally, group));
        return ungrouped;
    }

    /** The fleet shares one reading of each frame. Those take at most half of what is left, so that groups come first. */
    private Place.Step read(Frame frame) {
        Place.Step step = steps.get(frame);
        if (step == null) {
            step = Place.Step.of(Frames.normalised(frame));
            if (bytesLeft > BUDGET_BYTES / 2) {
                steps.put(frame, step);
                bytesLeft -= FRAME_BYTES + 2L * step.text().length();
            }
        }
        return step;
    }

    private @Nullable Tally tally(Tally.Key key) {
        Tally tally = tallies.get(key);
        if (tally == null && bytesLeft > 0) {
            boolean shared = bytesLeft > BUDGET_BYTES / 2;
            bytesLeft -= GROUP_BYTES
                    + key.place().frames().stream()
                            .mapToLong(frame -> REFERENCE_BYTES + (shared ? 0L : ENTRY_BYTES + frame.length()))
                            .sum();
            tally = new Tally(key);
            tallies.put(key, tally);
        }
        return tally;
    }

    private void count(JvmDump jvm, Places places, Tally tally, List<DumpedThread> threads) {
        bytesLeft -= ENTRY_BYTES;
        Map<Hold, List<DumpedThread>> waiters = new LinkedHashMap<>();
        for (DumpedThread thread : threads) {
            bytesLeft -= tally.add(jvm.agent, thread);
            LockWait awaited = thread.getAwaited();
            if (awaited.getOwnerId() != 0) {
                waiters.computeIfAbsent(new Hold(awaited.getLock(), awaited.getOwnerId()), unused -> new ArrayList<>())
                        .add(thread);
            }
        }
        for (List<DumpedThread> queue : waiters.values()) {
            DumpedThread first = queue.get(0);
            DumpedThread owner = jvm.owner(first);
            String name = Frames.name(
                    first.getAwaited().getOwnerName(), first.getAwaited().getOwnerId());
            String lock = Frames.lock(jvm.awaitedLock(first));
            if (tally.hasRoomForOwner()) {
                bytesLeft -= (long) ENTRY_BYTES + name.length() + lock.length();
            }
            tally.add(new FleetDump.LockOwner(
                    jvm.agent,
                    name,
                    lock,
                    queue.stream().mapToInt(JvmDump::count).sum(),
                    owner == null ? null : JvmDump.state(owner),
                    owner == null ? null : places.of(owner).site()));
        }
    }

    private record Spot(String kind, Activity activity, String state, int stack) {}

    private record Hold(int lock, long ownerId) {}
}
