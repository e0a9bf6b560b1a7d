package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Cycle;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.Jvm;
import io.fleetpoint.proto.dump.LockObject;
import io.fleetpoint.proto.dump.LockWait;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns one {@code dumpAllThreads} into a {@link Dump}.
 *
 * <p>Deadlocks come from that same snapshot, which the JVM takes at a single safepoint. Asking the JVM for them
 * would stop it a second time, and the answer could disagree with the stacks.
 */
final class Snapshot {
    private final Interner<StackTraceElement> frames = new Interner<>();
    private final Interner<CallStack> stacks = new Interner<>();
    private final Interner<LockObject> locks = new Interner<>();

    private Snapshot() {}

    static Dump take(NameFilter filter, boolean listSynchronizers) {
        long pid = ManagementFactory.getRuntimeMXBean().getPid();
        long takenAtMillis = System.currentTimeMillis();
        // One frame more than is kept tells a cut stack from one that just fits.
        ThreadInfo[] all =
                ManagementFactory.getThreadMXBean().dumpAllThreads(true, listSynchronizers, DumpPayload.MAX_DEPTH + 1);
        List<ThreadInfo> threads = Arrays.stream(all).filter(Objects::nonNull).toList();
        return new Snapshot()
                .describe(threads, filter)
                .setTakenAtMillis(takenAtMillis)
                .setSynchronizersListed(listSynchronizers)
                .setJvm(Jvm.newBuilder()
                        .setName(System.getProperty("java.vm.name", ""))
                        .setVersion(System.getProperty("java.vm.version", ""))
                        .setInfo(System.getProperty("java.vm.info", ""))
                        .setPid(pid))
                .build();
    }

    private Dump.Builder describe(List<ThreadInfo> threads, NameFilter filter) {
        Dump.Builder dump = Dump.newBuilder().setLiveThreads(threads.size());
        WaitGraph graph = new WaitGraph();
        threads.stream().filter(Snapshot::isHeldUp).forEach(t -> graph.add(t.getThreadId(), t.getLockOwnerId()));

        Set<Long> kept = new HashSet<>();
        for (List<Long> cycle : graph.cycles()) {
            dump.addDeadlocks(Cycle.newBuilder().addAllThreadIds(cycle));
            kept.addAll(cycle);
        }
        Set<Long> matched = new HashSet<>();
        for (ThreadInfo thread : threads) {
            if (filter.matches(thread.getThreadName())) {
                matched.add(thread.getThreadId());
                graph.collectChain(thread.getThreadId(), kept);
            }
        }
        for (ThreadInfo thread : threads) {
            if (kept.contains(thread.getThreadId())) {
                dump.addThreads(thread(thread).setUnmatched(!matched.contains(thread.getThreadId())));
            }
        }
        frames.values().forEach(element -> dump.addFrames(frame(element)));
        return dump.addAllStacks(stacks.values()).addAllLocks(locks.values());
    }

    /**
     * A thread caught just as it takes or gives up a monitor shows as waiting for itself. Only a parked thread can
     * really do that, on a lock that is not reentrant.
     */
    private static boolean isHeldUp(ThreadInfo thread) {
        return thread.getLockInfo() != null
                && thread.getLockOwnerId() > 0
                && (thread.getLockOwnerId() != thread.getThreadId() || kindOfWait(thread) == LockWait.Kind.PARK);
    }

    private static LockWait.Kind kindOfWait(ThreadInfo thread) {
        if (thread.getThreadState() == Thread.State.BLOCKED) {
            return LockWait.Kind.ENTER;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && stack[0].getMethodName().equals("park") ? LockWait.Kind.PARK : LockWait.Kind.WAIT;
    }

    private DumpedThread.Builder thread(ThreadInfo info) {
        DumpedThread.Builder thread = DumpedThread.newBuilder()
                .setId(info.getThreadId())
                .setName(clip(info.getThreadName()))
                .setState(DumpedThread.State.valueOf(info.getThreadState().name()))
                .setDaemon(info.isDaemon())
                .setPriority(info.getPriority())
                .setStack(stack(info.getStackTrace()));
        if (info.getLockInfo() != null) {
            LockWait.Builder awaited =
                    thread.getAwaitedBuilder().setKind(kindOfWait(info)).setLock(lock(info.getLockInfo()));
            if (isHeldUp(info)) {
                awaited.setOwnerId(info.getLockOwnerId()).setOwnerName(clip(info.getLockOwnerName()));
            }
        }
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            int depth = monitor.getLockedStackDepth();
            thread.addMonitors(lock(monitor)).addMonitorDepths(depth < DumpPayload.MAX_DEPTH ? depth : -1);
        }
        for (LockInfo synchronizer : info.getLockedSynchronizers()) {
            thread.addSynchronizers(lock(synchronizer));
        }
        return thread;
    }

    private int stack(StackTraceElement[] elements) {
        CallStack.Builder stack = CallStack.newBuilder().setTruncated(elements.length > DumpPayload.MAX_DEPTH);
        for (int i = 0; i < Math.min(elements.length, DumpPayload.MAX_DEPTH); i++) {
            stack.addFrames(frames.indexOf(elements[i]));
        }
        return stacks.indexOf(stack.build());
    }

    private int lock(LockInfo lock) {
        return locks.indexOf(LockObject.newBuilder()
                .setClassName(clip(lock.getClassName()))
                .setIdentityHash(lock.getIdentityHashCode())
                .build());
    }

    private static Frame frame(StackTraceElement element) {
        String version = element.getModuleVersion();
        return Frame.newBuilder()
                .setClassName(clip(element.getClassName()))
                .setMethod(clip(element.getMethodName()))
                .setFile(clip(element.getFileName()))
                .setLine(element.getLineNumber())
                .setModule(clip(version == null ? element.getModuleName() : element.getModuleName() + "@" + version))
                .build();
    }

    private static String clip(@Nullable String name) {
        return name == null ? "" : Text.clip(name, DumpPayload.MAX_NAME_CHARS);
    }
}
