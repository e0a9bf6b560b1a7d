package io.fleetpoint.agent.internal.dump;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Estimates the length of HotSpot's {@code Thread.print} from a sample of the threads. */
public final class PrintedSize {
    private static final int SAMPLE = 200;
    private static final int PRINTED_DEPTH = 1024;
    private static final int HEADING_BYTES = 200;
    private static final int PUNCTUATION_BYTES = 13;

    private PrintedSize() {}

    /** In bytes; 0 if the threads are so few that printing them costs no more than sampling them. */
    public static long ofAllThreads() throws InterruptedException {
        StackReader reader = new StackReader();
        List<Long> ids = new ArrayList<>(reader.ids());
        if (ids.size() <= SAMPLE) {
            return 0;
        }
        Collections.shuffle(ids);
        LongAdder bytes = new LongAdder();
        reader.readTops(
                ids.subList(0, SAMPLE),
                PRINTED_DEPTH,
                reading -> bytes.add(of(reading.info().getStackTrace())));
        return bytes.sum() * ids.size() / SAMPLE;
    }

    private static long of(StackTraceElement[] stack) {
        long bytes = HEADING_BYTES;
        for (StackTraceElement frame : stack) {
            bytes += PUNCTUATION_BYTES
                    + frame.getClassName().length()
                    + frame.getMethodName().length()
                    + String.valueOf(frame.getFileName()).length();
        }
        return bytes;
    }
}
