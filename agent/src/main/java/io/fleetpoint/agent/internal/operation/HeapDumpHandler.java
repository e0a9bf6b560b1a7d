package io.fleetpoint.agent.internal.operation;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import io.fleetpoint.agent.internal.scratch.ScratchFolder;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code heap-dump}. The whole JVM stands still while it is written. */
final class HeapDumpHandler implements OperationHandler {
    private final ScratchFolder scratch;

    HeapDumpHandler(ScratchFolder scratch) {
        this.scratch = scratch;
    }

    @Override
    public TaskResult run(Task task) throws IOException {
        long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        // A reference takes eight bytes in the file, and often four in the heap.
        FileResults.requireRoom(task, scratch, used, 2 * used);
        if (scratch.isInMemory()) {
            requireMemory(2 * used);
        }
        boolean liveOnly = !Boolean.parseBoolean(task.params().get("all"));
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        return FileResults.of(scratch.write("heap.hprof", file -> jvm.dumpHeap(file.toString(), liveOnly)));
    }

    /** A memory file system says how large it may grow, not how much the container may use before it is killed. */
    private static void requireMemory(long bytes) throws IOException {
        long residentKib = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
        long limit =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long left = Math.max(0, limit - (residentKib << 10));
        if (left < bytes) {
            throw new IllegalStateException("it may need " + Text.bytes(bytes)
                    + " in a folder that is kept in memory, of" + " which this worker has " + Text.bytes(left)
                    + " left; set FLEETPOINT_SCRATCH_DIR to a disk");
        }
    }
}
