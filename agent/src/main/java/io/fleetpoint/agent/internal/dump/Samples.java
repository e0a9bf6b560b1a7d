package io.fleetpoint.agent.internal.dump;

import io.fleetpoint.proto.DumpPayload;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The platform threads as the last sample saw them, and what they did since the first. */
final class Samples {
    /** One thread. {@code steady} and {@code unmoved} are false after a single sample, which cannot tell. */
    record Seen(ThreadInfo info, long cpuNanos, long firstCpuNanos, boolean steady, boolean unmoved) {}

    private final ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    private Map<Long, Seen> threads = Map.of();
    private List<OwnThreads.Task> firstTasks = List.of();
    private List<OwnThreads.Task> tasks = List.of();
    private int taken;
    private long firstNanos;
    private long lastNanos;
    private long takenAtMillis;

    private Samples() {}

    static Samples take(int count, Duration interval, boolean listSynchronizers) throws InterruptedException {
        Samples samples = new Samples();
        for (int i = 1; i < count; i++) {
            samples.sample(false);
            Thread.sleep(interval.toMillis());
        }
        samples.sample(listSynchronizers);
        return samples;
    }

    private void sample(boolean listSynchronizers) {
        takenAtMillis = System.currentTimeMillis();
        // One frame more than is kept tells a cut stack from one that just fits.
        ThreadInfo[] all = jvm.dumpAllThreads(true, listSynchronizers, DumpPayload.MAX_DEPTH + 1);
        lastNanos = System.nanoTime();
        Map<Long, Seen> next = new LinkedHashMap<>();
        for (ThreadInfo info : all) {
            if (info != null) {
                next.put(info.getThreadId(), follow(threads.get(info.getThreadId()), info));
            }
        }
        threads = next;
        tasks = OwnThreads.read();
        if (taken++ == 0) {
            firstNanos = lastNanos;
            firstTasks = tasks;
        }
    }

    private Seen follow(@Nullable Seen before, ThreadInfo now) {
        long cpu = measuresCpu() ? Math.max(0, jvm.getThreadCpuTime(now.getThreadId())) : 0;
        if (before == null) {
            return new Seen(now, cpu, taken == 0 ? cpu : 0, false, false);
        }
        ThreadInfo then = before.info();
        boolean steady = (taken == 1 || before.steady())
                && then.getThreadState() == now.getThreadState()
                && then.getWaitedCount() == now.getWaitedCount()
                && then.getBlockedCount() == now.getBlockedCount();
        boolean unmoved =
                steady && (taken == 1 || before.unmoved()) && Arrays.equals(then.getStackTrace(), now.getStackTrace());
        return new Seen(now, cpu, before.firstCpuNanos(), steady, unmoved);
    }

    boolean measuresCpu() {
        return jvm.isThreadCpuTimeSupported() && jvm.isThreadCpuTimeEnabled();
    }

    Collection<Seen> threads() {
        return threads.values();
    }

    List<OwnThreads.Task> tasks() {
        return tasks;
    }

    long spanCpuNanos(OwnThreads.Task task) {
        return task.cpuNanos()
                - firstTasks.stream()
                        .filter(first -> first.id() == task.id())
                        .mapToLong(OwnThreads.Task::cpuNanos)
                        .sum();
    }

    long spanNanos() {
        return lastNanos - firstNanos;
    }

    long takenAtMillis() {
        return takenAtMillis;
    }
}
