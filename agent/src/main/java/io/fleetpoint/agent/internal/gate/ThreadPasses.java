package io.fleetpoint.agent.internal.gate;

import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The slots of one thread. Only that thread uses this object, except that the controller reads it, under its lock,
 * while the thread waits at a gate.
 */
final class ThreadPasses {
    final Thread thread = Thread.currentThread();

    private final PassTable table;
    private @Nullable PassSlot[] slots = new PassSlot[2];

    /** Where the last search ended, so that a thread with many open passes does not start over each time. */
    private int cursor = 1;

    /** False only if no open pass has a header. Entering then need not search for one. */
    private boolean mayHaveHeader;

    /** The outermost of the thread's passes that had to wait, which may have been closed since. */
    private @Nullable Arrival waited;

    ThreadPasses(PassTable table) {
        this.table = table;
    }

    /** Publishes a {@link PassSlot#LIVE} slot, which inherits the headers of the thread's other passes. */
    PassSlot publish(LocalGate gate, @Nullable PassHeader own) {
        PassHeader header = PassHeader.union(own, incoming());
        if (header != null) {
            mayHaveHeader = true;
        }
        PassSlot first = slots[0];
        return first != null && first.take(gate, header, table.nowNanos()) ? first : publishAnother(gate, header);
    }

    private PassSlot publishAnother(LocalGate gate, @Nullable PassHeader header) {
        PassSlot slot = publishAt(0, gate, header);
        for (int tried = 1; slot == null; tried++) {
            if (tried == slots.length) {
                cursor = slots.length;
                slots = Arrays.copyOf(slots, 2 * slots.length);
            }
            slot = publishAt(cursor, gate, header);
            if (slot == null) {
                cursor = cursor + 1 < slots.length ? cursor + 1 : 1;
            }
        }
        return slot;
    }

    private @Nullable PassSlot publishAt(int index, LocalGate gate, @Nullable PassHeader header) {
        PassSlot slot = slots[index];
        if (slot != null && slot.take(gate, header, table.nowNanos())) {
            return slot;
        }
        if (slot != null && slot.phase() != PassSlot.EVICTED) {
            return null;
        }
        PassSlot fresh = table.publish(this, gate, header);
        slots[index] = fresh;
        return fresh;
    }

    /** The headers that the thread's open passes came in with. */
    @Nullable
    PassHeader incoming() {
        return mayHaveHeader ? findIncoming() : null;
    }

    private @Nullable PassHeader findIncoming() {
        PassHeader all = null;
        for (PassSlot slot : slots) {
            if (slot != null && PassSlot.isInside(slot.phase())) {
                all = PassHeader.union(all, slot.header);
            }
        }
        mayHaveHeader = all != null;
        return all;
    }

    /** One of the thread's passes that is inside this gate. */
    @Nullable
    PassSlot inside(LocalGate gate) {
        for (PassSlot slot : slots) {
            if (slot != null && slot.gate == gate && PassSlot.isInside(slot.phase())) {
                return slot;
            }
        }
        return null;
    }

    /** One of the thread's passes, other than this one, that is inside a gate which passes the test. */
    @Nullable
    PassSlot other(PassSlot except, Predicate<LocalGate> test) {
        for (PassSlot slot : slots) {
            if (slot != null && slot != except && PassSlot.isInside(slot.phase()) && test.test(slot.gate)) {
                return slot;
            }
        }
        return null;
    }

    void admittedAfterWaiting(Arrival arrival) {
        if (!isFromBacklog()) {
            waited = arrival;
        }
    }

    /** Whether the thread's work has waited at a gate, and has been let in there at that gate's pace. */
    boolean isFromBacklog() {
        return waited != null && waited.slot.phase(waited.generation) == PassSlot.PACED;
    }

    /** What a call from this thread tells its receiver. */
    @Nullable
    PassHeader outgoing() {
        PassHeader all = null;
        for (PassSlot slot : slots) {
            if (slot != null && PassSlot.isInside(slot.phase())) {
                all = slot.outgoing().and(all);
            }
        }
        return all;
    }

    /**
     * The phase of the pass that gives the thread the best right to enter a closed gate. From best to worst: {@code
     * COUNTED_OWN}, {@code COUNTED_CALL}, any other phase inside a gate, and {@code FREE} if it has no pass.
     */
    int bestPhase() {
        int best = PassSlot.FREE;
        for (PassSlot slot : slots) {
            int phase = slot == null ? PassSlot.FREE : slot.phase();
            if (phase == PassSlot.COUNTED_OWN) {
                return phase;
            }
            if (phase == PassSlot.COUNTED_CALL || (PassSlot.isInside(phase) && best == PassSlot.FREE)) {
                best = phase;
            }
        }
        return best;
    }
}
