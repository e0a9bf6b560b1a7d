package io.fleetpoint.agent.internal.capacity;

import com.sun.management.UnixOperatingSystemMXBean;
import io.fleetpoint.agent.internal.gate.WaitingCapacity;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How many more threads may wait before Linux kills the process for its memory, or refuses it a thread or a socket. */
final class ProcessHeadroom {
    private static final long ANY = Integer.MAX_VALUE;
    private static final double MOST_OF_THE_MEMORY = 0.92;
    private static final int SPARE_THREADS = 64;
    private static final int SPARE_FILES = 256;

    /** The part of its stack that a waiting request has touched. */
    private static final long STACK_BYTES = 128 << 10;

    private ProcessHeadroom() {}

    static long threads() {
        try {
            return Math.max(0, Math.min(Math.min(byMemory(), byProcessIds()), byOpenFiles()));
        } catch (IOException | RuntimeException | LinkageError notLinux) {
            return ANY;
        }
    }

    /** Each thread costs its stack, and its share of the heap until the heap has stopped growing. */
    private static long byMemory() throws IOException {
        long limit = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
                .getTotalMemorySize();
        long free = (long) (MOST_OF_THE_MEMORY * (double) limit) - (status("VmRSS:") << 10);
        return Math.max(
                free / (STACK_BYTES + WaitingCapacity.THREAD_BYTES),
                (free - Runtime.getRuntime().maxMemory() + touchedHeapBytes()) / STACK_BYTES);
    }

    /** At least what is in use. Committed memory may not have been touched yet. */
    private static long touchedHeapBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed())
                .max()
                .orElse(0);
    }

    private static long status(String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    /** A waiting request keeps its socket, and a process with none left takes no probe and opens no connection. */
    private static long byOpenFiles() throws IOException {
        var system = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        if (!(system instanceof UnixOperatingSystemMXBean unix)) {
            return ANY;
        }
        long most = unix.getMaxFileDescriptorCount();
        // Counting lists every file, so the size of their table will do while that is far from the limit.
        long tableSize = status("FDSize:");
        return most - SPARE_FILES - (tableSize <= most / 2 ? tableSize : unix.getOpenFileDescriptorCount());
    }

    private static long byProcessIds() throws IOException {
        for (String group : List.of("/sys/fs/cgroup", "/sys/fs/cgroup/pids")) {
            Path max = Path.of(group, "pids.max");
            if (Files.isReadable(max) && !read(max).equals("max")) {
                return Long.parseLong(read(max)) - Long.parseLong(read(Path.of(group, "pids.current"))) - SPARE_THREADS;
            }
        }
        return ANY;
    }

    private static String read(Path file) throws IOException {
        return Files.readString(file).strip();
    }
}
