package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.dump.CallStack;
import io.fleetpoint.proto.dump.Cycle;
import io.fleetpoint.proto.dump.Dump;
import io.fleetpoint.proto.dump.DumpedThread;
import io.fleetpoint.proto.dump.Frame;
import io.fleetpoint.proto.dump.Jvm;
import io.fleetpoint.proto.dump.LockObject;
import io.fleetpoint.proto.dump.LockWait;
import java.util.List;

/** Payloads built by hand. */
final class Dumps {
    private Dumps() {}

    /** Threads parked in one method, which a lambda of the given class calls. */
    static Dump.Builder pool(int threads, String lambdaClass) {
        Dump.Builder dump = Dump.newBuilder()
                .setJvm(Jvm.newBuilder()
                        .setName("OpenJDK 64-Bit Server VM")
                        .setVersion("17.0.1+2")
                        .setInfo("mixed mode")
                        .setPid(42))
                .setLiveThreads(threads)
                .addFrames(Frame.newBuilder()
                        .setClassName("jdk.internal.misc.Unsafe")
                        .setMethod("park")
                        .setLine(-2)
                        .setModule("java.base@17.0.1"))
                .addFrames(Frame.newBuilder()
                        .setClassName("acme.Ledger")
                        .setMethod("post")
                        .setFile("Ledger.java")
                        .setLine(7))
                .addFrames(Frame.newBuilder()
                        .setClassName(lambdaClass)
                        .setMethod("run")
                        .setLine(-1))
                .addStacks(CallStack.newBuilder().addAllFrames(List.of(0, 1, 2)));
        for (int i = 1; i <= threads; i++) {
            dump.addThreadsBuilder()
                    .setId(i)
                    .setName("http-" + i)
                    .setPriority(5)
                    .setState(DumpedThread.State.WAITING);
        }
        return dump;
    }

    /** http-1 holds a monitor and parks for a lock, which http-2 holds while it waits for that monitor. */
    static Dump.Builder deadlocked() {
        Dump.Builder dump = pool(2, "acme.Task")
                .addStacks(CallStack.newBuilder().addFrames(1))
                .addLocks(LockObject.newBuilder().setClassName("acme.Account").setIdentityHash(0xa))
                .addLocks(LockObject.newBuilder().setClassName("acme.Sync").setIdentityHash(0xb))
                .addDeadlocks(Cycle.newBuilder().addThreadIds(1).addThreadIds(2));
        dump.getThreadsBuilder(0)
                .addMonitors(0)
                .addMonitorDepths(1)
                .setAwaited(LockWait.newBuilder()
                        .setKind(LockWait.Kind.PARK)
                        .setLock(1)
                        .setOwnerId(2)
                        .setOwnerName("http-2"));
        dump.getThreadsBuilder(1)
                .setStack(1)
                .setDaemon(true)
                .setState(DumpedThread.State.BLOCKED)
                .setAwaited(LockWait.newBuilder().setLock(0).setOwnerId(1).setOwnerName("http-1"));
        return dump;
    }
}
