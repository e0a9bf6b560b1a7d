package io.fleetpoint.system.support;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The oracle: a file that a worker appends to only while it is inside a gate. Each entry is the time at which
 * it was written, so a test that was descheduled can still tell afterwards when work ran. On one machine
 * every JVM reads {@link System#nanoTime} from the same clock.
 */
public record WorkLog(Path file) {
    public long size() {
        return file.toFile().length();
    }

    public static List<Long> sizes(List<WorkLog> workLogs) {
        return workLogs.stream().map(WorkLog::size).toList();
    }

    /** Waits until each of them has been written to again. */
    public static void awaitGrowth(List<WorkLog> workLogs) {
        List<Long> before = sizes(workLogs);
        until(
                "work in each of " + workLogs,
                () -> IntStream.range(0, workLogs.size())
                        .allMatch(i -> workLogs.get(i).size() > before.get(i)));
    }

    /** The time of the first entry after this one, waiting for it if need be. */
    public long awaitWorkAfter(long nanos) {
        Callable<OptionalLong> first =
                () -> times().filter(time -> time > nanos).min();
        return until("work in " + file.getFileName(), first, OptionalLong::isPresent)
                .orElseThrow();
    }

    public void assertNoWorkBetween(long fromNanos, long toNanos) throws IOException {
        assertThat(entriesBetween(fromNanos, toNanos))
                .as("entries in %s during a hold", file.getFileName())
                .isZero();
    }

    public long entriesBetween(long fromNanos, long toNanos) throws IOException {
        return times().filter(time -> time > fromNanos && time < toNanos).count();
    }

    private LongStream times() throws IOException {
        LongBuffer entries = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer();
        return IntStream.range(0, entries.limit()).mapToLong(entries::get);
    }
}
