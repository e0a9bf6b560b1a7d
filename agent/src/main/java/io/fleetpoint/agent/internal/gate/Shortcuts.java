package io.fleetpoint.agent.internal.gate;

import org.jspecify.annotations.Nullable;

/**
 * Finds a thread's usual entry by the thread's id, in fewer dependent loads than a thread-local takes.
 *
 * <p>The cells are only hints, so they need no synchronisation: an entry is used only by the thread that its final
 * field names, and only if its state lets that thread take it. Of two threads that share a cell, the first keeps it.
 */
final class Shortcuts {
    private static final int CELLS = 1024;

    private final @Nullable Entry[] cells = new Entry[CELLS];

    /** Publishes a {@link Entry#LIVE} entry with no header; or returns null, and the thread's holder must. */
    @Nullable
    Entry publish(LocalGate gate, long nowNanos) {
        Thread thread = Thread.currentThread();
        Entry entry = cells[cellOf(thread)];
        Holder holder = entry == null ? null : entry.holder;
        return entry != null && holder != null && holder.isPlain(thread) && entry.take(gate, null, nowNanos)
                ? entry
                : null;
    }

    /** Takes an entry of the calling thread. */
    void offer(Entry entry) {
        int cell = cellOf(Thread.currentThread());
        if (isVacant(cells[cell])) {
            cells[cell] = entry;
        }
    }

    /** Lets go of evicted entries, and with them of their threads. */
    void sweep() {
        for (int cell = 0; cell < CELLS; cell++) {
            if (cells[cell] != null && isVacant(cells[cell])) {
                cells[cell] = null;
            }
        }
    }

    private static boolean isVacant(@Nullable Entry tenant) {
        return tenant == null || tenant.phase() == Entry.EVICTED;
    }

    private static int cellOf(Thread thread) {
        return (int) thread.getId() & (CELLS - 1);
    }
}
