package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.dump.DumpedThread;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** HotSpot's own threads, which Java cannot list. Linux shows them, with their names cut to 15 characters. */
final class HotSpotThreads {
    private static final long NANOS_PER_TICK = 10_000_000;
    private static final int USER_TICKS = 11;
    private static final int SYSTEM_TICKS = 12;
    private static final Map<Pattern, DumpedThread.Kind> KINDS = Map.of(
            Pattern.compile("VM Thread|Service Thread|Monitor Deflati"), DumpedThread.Kind.VM,
            Pattern.compile("VM Periodic Tas"), DumpedThread.Kind.WATCHER,
            Pattern.compile("C[12] CompilerThre|JVMCI.*|Sweeper thread"), DumpedThread.Kind.COMPILER,
            Pattern.compile("GC Thread#\\d+|G1 .*|Shenandoah"
                            + " .*|[XZ](Worker|Director|Driver|Stat|Uncommitter|Unmapper).*|RuntimeWorker#.*"),
                    DumpedThread.Kind.GC);

    record NativeThread(long id, String name, DumpedThread.Kind kind, boolean running, long cpuNanos) {}

    private HotSpotThreads() {}

    /** Empty on another system. */
    static List<NativeThread> read() {
        List<NativeThread> nativeThreads = new ArrayList<>();
        byte[] buffer = new byte[512];
        for (File folder : Objects.requireNonNullElse(new File("/proc/self/task").listFiles(), new File[0])) {
            try {
                // Reading the name costs the kernel far less than the statistics, and most threads are the host's.
                String name = read(new File(folder, "comm"), buffer).strip();
                for (Map.Entry<Pattern, DumpedThread.Kind> kind : KINDS.entrySet()) {
                    if (kind.getKey().matcher(name).matches()) {
                        String stat = read(new File(folder, "stat"), buffer);
                        String[] fields =
                                stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
                        long ticks = Long.parseLong(fields[USER_TICKS]) + Long.parseLong(fields[SYSTEM_TICKS]);
                        nativeThreads.add(new NativeThread(
                                Long.parseLong(folder.getName()),
                                name,
                                kind.getValue(),
                                fields[0].equals("R"),
                                ticks * NANOS_PER_TICK));
                    }
                }
            } catch (IOException e) {
                // The thread has ended.
            }
        }
        return nativeThreads;
    }

    private static String read(File file, byte[] buffer) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            int length = in.read(buffer);
            if (length <= 0) {
                throw new EOFException();
            }
            return new String(buffer, 0, length, StandardCharsets.UTF_8);
        }
    }
}
