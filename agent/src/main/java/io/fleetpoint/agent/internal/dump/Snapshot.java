package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Cycle;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.LockObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Dump} in the making.
 *
 * <p>Deadlocks come from the stacks themselves, which the JVM takes at a single safepoint. Asking the JVM for them
 * would stop it a second time, and the answer could disagree with the stacks.
 */
final class Snapshot {
    private final Predicate<String> filter;
    private final List<Frame> frames = new ArrayList<>();
    private final Interner<CallStack> stacks = new Interner<>();
    private final Interner<LockObject> locks = new Interner<>();
    private final Map<Long, DumpedThread.Builder> threads = new LinkedHashMap<>();
    private final Set<String> gaps = new LinkedHashSet<>();

    Snapshot(Predicate<String> filter) {
        this.filter = filter;
    }

    boolean matches(String threadName) {
        return filter.test(threadName);
    }

    void add(DumpedThread.Builder thread) {
        threads.put(thread.getId(), thread);
    }

    Collection<DumpedThread.Builder> threads() {
        return threads.values();
    }

    void gap(String what) {
        gaps.add(clip(what));
    }

    /** The caller adds each frame once. */
    int frame(Frame frame) {
        frames.add(frame);
        return frames.size() - 1;
    }

    int stack(CallStack stack) {
        return stacks.indexOf(stack);
    }

    int lock(String className, int identityHash) {
        return locks.indexOf(LockObject.newBuilder()
                .setClassName(clip(className))
                .setIdentityHash(identityHash)
                .build());
    }

    /** {@code real} says whether a cycle is a deadlock. */
    Dump.Builder finish(Predicate<List<DumpedThread.Builder>> real) {
        WaitGraph graph = new WaitGraph();
        threads.values().stream()
                .filter(thread -> thread.getAwaited().getOwnerId() != 0)
                .forEach(thread -> graph.add(thread.getId(), thread.getAwaited().getOwnerId()));
        Dump.Builder dump = Dump.newBuilder();
        Set<Long> kept = new HashSet<>();
        for (List<Long> cycle : graph.cycles()) {
            if (real.test(cycle.stream().map(threads::get).toList())) {
                dump.addDeadlocks(Cycle.newBuilder().addAllThreadIds(cycle));
                kept.addAll(cycle);
            }
        }
        for (DumpedThread.Builder thread : threads.values()) {
            dump.setLiveThreads(dump.getLiveThreads() + 1 + thread.getOthers());
            thread.setUnmatched(!matches(thread.getName()));
            if (!thread.getUnmatched()) {
                graph.collectChain(thread.getId(), kept);
            }
        }
        addThreads(dump, kept);
        return dump.addAllLocks(locks.values()).addAllGaps(gaps);
    }

    /** Numbers the stacks and frames afresh, so that those of the other threads are not sent. */
    private void addThreads(Dump.Builder dump, Set<Long> kept) {
        Interner<Integer> keptStacks = new Interner<>();
        threads.values().stream()
                .filter(thread -> kept.contains(thread.getId()))
                .forEach(thread -> dump.addThreads(thread.setStack(keptStacks.indexOf(thread.getStack()))));
        List<CallStack> all = List.copyOf(stacks.values());
        Interner<Integer> keptFrames = new Interner<>();
        for (int index : keptStacks.values()) {
            CallStack.Builder stack =
                    CallStack.newBuilder().setTruncated(all.get(index).getTruncated());
            all.get(index).getFramesList().forEach(frame -> stack.addFrames(keptFrames.indexOf(frame)));
            dump.addStacks(stack);
        }
        keptFrames.values().forEach(index -> dump.addFrames(frames.get(index)));
    }

    static String clip(@Nullable String name) {
        return name == null ? "" : Text.clip(name, DumpPayload.MAX_NAME_CHARS);
    }
}
