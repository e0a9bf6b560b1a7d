package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.ExpandablePool;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts the work that would have had to wait during a {@link TrafficSampler}, and works out when it would overflow. */
final class ArrivalCounter {
    private static final int MAX_THREADS = 50_000;
    private static final Pattern POOL_CLASS = Pattern.compile("Pool|Executor");

    /** What is known of one thread's arrivals. Only that thread touches it. */
    private static final class ThreadArrivals {
        final @Nullable ExpandablePool pool;

        @Nullable
        Boolean pooled;

        @Nullable
        PassSlot outer;

        long outerGeneration;

        ThreadArrivals(@Nullable ExpandablePool pool) {
            this.pool = pool;
        }
    }

    private final WaitingResources resources;
    private final Map<Thread, ThreadArrivals> byThread = new ConcurrentHashMap<>();
    private final Map<LocalGate, LongAdder> byGate = new ConcurrentHashMap<>();
    private final Map<ExpandablePool, LongAdder> byPool = new ConcurrentHashMap<>();
    private final LongAdder total = new LongAdder();
    private final LongAdder bytes = new LongAdder();

    ArrivalCounter(WaitingResources resources) {
        this.resources = resources;
    }

    void count(LocalGate gate, PassSlot slot) {
        if (slot.owner == null) {
            add(gate, null, WaitingCapacity.ASYNC_BYTES);
        } else {
            countOnThread(gate, slot, slot.owner);
        }
    }

    /** A thread that waits cannot come again, so a second arrival counts only if another thread would have made it. */
    private void countOnThread(LocalGate gate, PassSlot slot, ThreadPasses owner) {
        ThreadArrivals arrivals = byThread.get(owner.thread);
        boolean first = arrivals == null;
        if (arrivals == null) {
            arrivals = new ThreadArrivals(resources.poolOfCurrentThread());
            if (byThread.size() < MAX_THREADS) {
                byThread.put(owner.thread, arrivals);
            }
        }
        PassSlot outer = owner.other(slot, any -> true);
        boolean sameWork = outer != null && outer == arrivals.outer && outer.generation() == arrivals.outerGeneration;
        arrivals.outer = outer;
        arrivals.outerGeneration = outer == null ? 0 : outer.generation();
        if (first || (!sameWork && isPooled(arrivals))) {
            add(gate, arrivals.pool, WaitingCapacity.THREAD_BYTES);
        }
    }

    private static boolean isPooled(ThreadArrivals arrivals) {
        if (arrivals.pooled == null) {
            arrivals.pooled = arrivals.pool != null
                    || StackWalker.getInstance()
                            .walk(frames -> frames.anyMatch(frame ->
                                    POOL_CLASS.matcher(frame.getClassName()).find()));
        }
        return arrivals.pooled;
    }

    private void add(LocalGate gate, @Nullable ExpandablePool pool, long cost) {
        total.increment();
        bytes.add(cost);
        byGate.computeIfAbsent(gate, first -> new LongAdder()).increment();
        if (pool != null) {
            byPool.computeIfAbsent(pool, first -> new LongAdder()).increment();
        }
    }

    long total() {
        return total.sum();
    }

    /** The time until the first of the limits is reached: a gate's, a pool's or the JVM's. */
    long bearableMillis(double seconds) {

        long count = total();
        double least = count == 0
                ? Double.MAX_VALUE
                : secondsToFill(
                        (double) resources.expectedBytes() * (double) count / (double) bytes.sum(), count, seconds);
        for (Map.Entry<LocalGate, LongAdder> gate : byGate.entrySet()) {
            least = Math.min(
                    least,
                    secondsToFill(gate.getKey().backlog.limit, gate.getValue().sum(), seconds));
        }
        for (Map.Entry<ExpandablePool, LongAdder> pool : byPool.entrySet()) {
            least = Math.min(
                    least,
                    secondsToFill(pool.getKey().waitingLimit(), pool.getValue().sum(), seconds));
        }
        return (long) (least * 1000);
    }

    /** Arrivals are random, so it allows two standard deviations for those that were seen, and for those to come. */
    static double secondsToFill(double places, long seen, double seconds) {
        double perSecond = ((double) seen + 2 * Math.sqrt((double) seen)) / seconds;
        return Math.max(0, places - 2 * Math.sqrt(places)) / perSecond;
    }
}
