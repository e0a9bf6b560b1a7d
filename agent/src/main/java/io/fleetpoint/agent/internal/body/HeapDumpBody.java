package io.fleetpoint.agent.internal.body;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.agent.internal.scratch.Scratch;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** {@code heap-dump}. The whole JVM stands still while it is written. */
final class HeapDumpBody implements Body {
    private final Scratch scratch;

    HeapDumpBody(Scratch scratch) {
        this.scratch = scratch;
    }

    @Override
    public Result run(Job job) throws IOException {
        long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        // A reference takes eight bytes in the file, and often four in the heap.
        FileResults.requireRoom(job, scratch, used, 2 * used);
        boolean liveOnly = !Boolean.parseBoolean(job.params().get("all"));
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        return FileResults.of(scratch.write("heap.hprof", file -> jvm.dumpHeap(file.toString(), liveOnly)));
    }
}
