package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Gate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The work that waits at one gate, and the pace at which it is let in after a pause. Guarded by the controller's lock.
 */
final class Backlog {
    /** A pass stops counting towards the pace after this long, so work that hangs or streams cannot stop the rest. */
    static final long PACED_FOR_NANOS = 5_000_000_000L;

    static final long STALLED_AFTER_NANOS = 1_000_000_000L;

    private record PacedPass(Arrival arrival, long sinceNanos) {
        boolean isInside() {
            return arrival.slot.phase(arrival.generation) == PassSlot.PACED;
        }
    }

    private final Set<Arrival> queue = new LinkedHashSet<>();
    private final List<PacedPass> pacedPasses = new ArrayList<>();
    private int withinLimit;

    /** How many may be inside at once while there is a backlog; 0 for any number. */
    volatile int pace;

    volatile int limit = Gate.DEFAULT_WAITING_LIMIT;

    int size() {
        return queue.size();
    }

    boolean isAtLimit() {
        return withinLimit >= limit;
    }

    void add(Arrival arrival) {
        queue.add(arrival);
        withinLimit += arrival.kind == Arrival.Kind.RETURNING ? 0 : 1;
    }

    void remove(Arrival arrival) {
        queue.remove(arrival);
        withinLimit -= arrival.kind == Arrival.Kind.RETURNING ? 0 : 1;
    }

    @Nullable
    Arrival first() {
        return queue.isEmpty() ? null : queue.iterator().next();
    }

    /** Lets the arrival in if it is first in the queue and fewer passes than the pace are inside. */
    boolean takeTurn(Arrival arrival, long nowNanos) {
        Arrival first = first();
        if (first != null && !first.equals(arrival)) {
            return false;
        }
        pacedPasses.removeIf(paced -> !paced.isInside() || nowNanos - paced.sinceNanos() >= PACED_FOR_NANOS);
        return pacedPasses.size() < pace && pacedPasses.add(new PacedPass(arrival, nowNanos));
    }

    /**
     * Whether all that were let in are virtual threads that cannot run. Before JDK 24, threads further back in the queue
     * can pin every carrier, and then only letting those in helps.
     */
    boolean isStalled(long nowNanos) {
        return !pacedPasses.isEmpty()
                && pacedPasses.stream()
                        .allMatch(paced ->
                                paced.arrival().needsCarrier && nowNanos - paced.sinceNanos() >= STALLED_AFTER_NANOS);
    }

    void endPacing() {
        pacedPasses.clear();
    }
}
