package io.fleetpoint.agent.internal.dump;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Estimates the length of HotSpot's {@code Thread.print} from a sample of the threads. */
public final class PrintedSize {
    private static final int SAMPLE = 200;
    private static final int PRINTED_DEPTH = 1024;
    private static final int HEADING_BYTES = 200;
    private static final int PUNCTUATION_BYTES = 13;
    private static final long PATIENCE_NANOS = 2_000_000_000;

    private PrintedSize() {}

    /** In bytes; 0 if the threads are so few that printing them costs no more than sampling them. */
    public static long ofAllThreads() throws InterruptedException {
        StackReader reader = new StackReader();
        List<Long> ids = new ArrayList<>(reader.ids());
        if (ids.size() <= SAMPLE) {
            return 0;
        }
        Collections.shuffle(ids);
        Map<Long, Long> bytes = new HashMap<>();
        reader.readWhole(
                ids.subList(0, SAMPLE),
                System.nanoTime() + PATIENCE_NANOS,
                reading -> bytes.put(
                        reading.info().getThreadId(), of(reading.info().getStackTrace())));
        return bytes.values().stream().mapToLong(Long::longValue).sum() * ids.size() / SAMPLE;
    }

    private static long of(StackTraceElement[] stack) {
        long bytes = HEADING_BYTES;
        for (int i = 0; i < Math.min(stack.length, PRINTED_DEPTH); i++) {
            bytes += PUNCTUATION_BYTES
                    + stack[i].getClassName().length()
                    + stack[i].getMethodName().length()
                    + String.valueOf(stack[i].getFileName()).length();
        }
        return bytes;
    }
}
