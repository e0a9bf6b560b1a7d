package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.DumpPayload;
import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.LockWait;
import java.lang.management.LockInfo;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.HashMap;
import java.util.Map;

/** Adds the sampled threads to a snapshot. */
final class PlatformThreads {
    private final Snapshot snapshot;
    private final Map<StackTraceElement, Integer> frames = new HashMap<>();

    PlatformThreads(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    void add(Samples samples) {
        for (Samples.Seen seen : samples.threads()) {
            snapshot.add(thread(seen.info())
                    .setCpuNanos(seen.cpuNanos())
                    .setSpanCpuNanos(Math.max(0, seen.cpuNanos() - seen.firstCpuNanos()))
                    .setSteady(seen.steady())
                    .setUnmoved(seen.unmoved()));
        }
        for (OwnThreads.Task task : samples.tasks()) {
            snapshot.add(DumpedThread.newBuilder()
                    .setId(-task.id())
                    .setName(task.name())
                    .setKind(task.kind())
                    .setDaemon(true)
                    .setState(task.running() ? DumpedThread.State.RUNNABLE : DumpedThread.State.WAITING)
                    .setStack(snapshot.stack(CallStack.getDefaultInstance()))
                    .setCpuNanos(task.cpuNanos())
                    .setSpanCpuNanos(samples.spanCpuNanos(task)));
        }
        if (samples.tasks().isEmpty()) {
            snapshot.gap("the JVM's own threads are missing, since only Linux shows them");
        }
        if (!samples.measuresCpu()) {
            snapshot.gap("CPU times are missing, since this JVM does not measure them");
        }
    }

    /**
     * A thread caught just as it takes or gives up a monitor shows as waiting for itself. Only a parked thread can
     * really do that, on a lock that is not reentrant. A carrier shows as waiting for the virtual thread that it runs.
     */
    private static boolean isHeldUp(ThreadInfo thread) {
        return thread.getLockOwnerId() > 0
                && !thread.getLockInfo().getClassName().equals("java.lang.VirtualThread")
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
                .setName(Snapshot.clip(info.getThreadName()))
                .setState(DumpedThread.State.valueOf(info.getThreadState().name()))
                .setDaemon(info.isDaemon())
                .setPriority(info.getPriority())
                .setStack(stack(info.getStackTrace()));
        if (info.getLockInfo() != null) {
            LockWait.Builder awaited =
                    thread.getAwaitedBuilder().setKind(kindOfWait(info)).setLock(lock(info.getLockInfo()));
            if (isHeldUp(info)) {
                awaited.setOwnerId(info.getLockOwnerId()).setOwnerName(Snapshot.clip(info.getLockOwnerName()));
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
            stack.addFrames(frames.computeIfAbsent(elements[i], this::frame));
        }
        return snapshot.stack(stack.build());
    }

    private int lock(LockInfo lock) {
        return snapshot.lock(lock.getClassName(), lock.getIdentityHashCode());
    }

    private int frame(StackTraceElement element) {
        String version = element.getModuleVersion();
        return snapshot.frame(Frame.newBuilder()
                .setClassName(Snapshot.clip(element.getClassName()))
                .setMethod(Snapshot.clip(element.getMethodName()))
                .setFile(Snapshot.clip(element.getFileName()))
                .setLine(element.getLineNumber())
                .setModule(Snapshot.clip(
                        version == null ? element.getModuleName() : element.getModuleName() + "@" + version))
                .build());
    }
}
