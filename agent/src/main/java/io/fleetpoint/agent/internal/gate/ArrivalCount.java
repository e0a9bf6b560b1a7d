package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.ExpandablePool;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts the work that would have had to wait during a {@link TrafficWatch}, and works out when it would overflow. */
final class ArrivalCount {
    private static final int MAX_THREADS = 50_000;
    private static final Pattern POOL_CLASS = Pattern.compile("Pool|Executor");

    /** What is known of one thread's arrivals. Only that thread touches it. */
    private static final class Visitor {
        final @Nullable ExpandablePool pool;

        @Nullable
        Boolean pooled;

        @Nullable
        Entry outer;

        long outerTicket;

        Visitor(@Nullable ExpandablePool pool) {
            this.pool = pool;
        }
    }

    private final WaitingRoom room;
    private final Map<Thread, Visitor> visitors = new ConcurrentHashMap<>();
    private final Map<LocalGate, LongAdder> byGate = new ConcurrentHashMap<>();
    private final Map<ExpandablePool, LongAdder> byPool = new ConcurrentHashMap<>();
    private final LongAdder total = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private volatile boolean impatient;

    ArrivalCount(WaitingRoom room) {
        this.room = room;
    }

    void count(LocalGate gate, Entry entry, boolean patient) {
        if (!patient) {
            impatient = true;
        } else if (entry.holder == null) {
            add(gate, null, Capacity.ASYNC_BYTES);
        } else {
            countOnThread(gate, entry, entry.holder);
        }
    }

    /** A thread that waits cannot come again, so a second arrival counts only if another thread would have made it. */
    private void countOnThread(LocalGate gate, Entry entry, Holder holder) {
        Visitor visitor = visitors.get(holder.thread);
        boolean first = visitor == null;
        if (visitor == null) {
            visitor = new Visitor(room.poolOfCurrentThread());
            if (visitors.size() < MAX_THREADS) {
                visitors.put(holder.thread, visitor);
            }
        }
        Entry outer = holder.other(entry, any -> true);
        boolean sameWork = outer != null && outer == visitor.outer && outer.ticket() == visitor.outerTicket;
        visitor.outer = outer;
        visitor.outerTicket = outer == null ? 0 : outer.ticket();
        if (first || (!sameWork && isPooled(visitor))) {
            add(gate, visitor.pool, Capacity.THREAD_BYTES);
        }
    }

    private static boolean isPooled(Visitor visitor) {
        if (visitor.pooled == null) {
            visitor.pooled = visitor.pool != null
                    || StackWalker.getInstance()
                            .walk(frames -> frames.anyMatch(frame ->
                                    POOL_CLASS.matcher(frame.getClassName()).find()));
        }
        return visitor.pooled;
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
        if (impatient) {
            return 0;
        }
        long count = total();
        double least = count == 0
                ? Double.MAX_VALUE
                : secondsToFill((double) room.expectedBytes() * (double) count / (double) bytes.sum(), count, seconds);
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
    static double secondsToFill(double seats, long seen, double seconds) {
        double perSecond = ((double) seen + 2 * Math.sqrt((double) seen)) / seconds;
        return Math.max(0, seats - 2 * Math.sqrt(seats)) / perSecond;
    }
}
