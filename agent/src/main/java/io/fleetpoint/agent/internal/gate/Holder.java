package io.fleetpoint.agent.internal.gate;

import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one thread. Only that thread touches this, except that the admission lock's owner reads
 * it while the thread is waiting.
 */
final class Holder {
    final Thread thread = Thread.currentThread();

    private final EntryTable table;
    private @Nullable Entry[] entries = new Entry[2];

    /** Where the last search ended, so that a thread with many open passes does not start over each time. */
    private int cursor = 1;

    /** False only if no open pass has a header, which spares the usual entry a search. */
    private boolean mayHaveHeader;

    /** The outermost of the thread's passes that had to wait, which may have been closed since. */
    private @Nullable Arrival waited;

    Holder(EntryTable table) {
        this.table = table;
    }

    /** Publishes a {@link Entry#LIVE} entry, which inherits the headers of the thread's other passes. */
    Entry publish(LocalGate gate, @Nullable Header own) {
        Header header = Header.union(own, incoming());
        if (header != null) {
            mayHaveHeader = true;
        }
        Entry first = entries[0];
        return first != null && first.take(gate, header, table.nowNanos()) ? first : publishAnother(gate, header);
    }

    private Entry publishAnother(LocalGate gate, @Nullable Header header) {
        Entry entry = publishAt(0, gate, header);
        for (int tried = 1; entry == null; tried++) {
            if (tried == entries.length) {
                cursor = entries.length;
                entries = Arrays.copyOf(entries, 2 * entries.length);
            }
            entry = publishAt(cursor, gate, header);
            if (entry == null) {
                cursor = cursor + 1 < entries.length ? cursor + 1 : 1;
            }
        }
        return entry;
    }

    private @Nullable Entry publishAt(int index, LocalGate gate, @Nullable Header header) {
        Entry entry = entries[index];
        if (entry != null && entry.take(gate, header, table.nowNanos())) {
            return entry;
        }
        if (entry != null && entry.phase() != Entry.EVICTED) {
            return null;
        }
        Entry fresh = table.publish(this, gate, header);
        entries[index] = fresh;
        return fresh;
    }

    /** The headers that the thread's open passes came in with. */
    @Nullable
    Header incoming() {
        return mayHaveHeader ? findIncoming() : null;
    }

    private @Nullable Header findIncoming() {
        Header all = null;
        for (Entry entry : entries) {
            if (entry != null && Entry.isInside(entry.phase())) {
                all = Header.union(all, entry.header);
            }
        }
        mayHaveHeader = all != null;
        return all;
    }

    /** One of the thread's passes that is inside this gate. */
    @Nullable
    Entry inside(LocalGate gate) {
        for (Entry entry : entries) {
            if (entry != null && entry.gate == gate && Entry.isInside(entry.phase())) {
                return entry;
            }
        }
        return null;
    }

    /** One of the thread's passes, other than this one, that is inside a gate which passes the test. */
    @Nullable
    Entry other(Entry except, Predicate<LocalGate> test) {
        for (Entry entry : entries) {
            if (entry != null && entry != except && Entry.isInside(entry.phase()) && test.test(entry.gate)) {
                return entry;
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
        return waited != null && waited.entry.phase(waited.ticket) == Entry.PACED;
    }

    /** What a call from this thread tells its receiver. */
    @Nullable
    Header outgoing() {
        Header all = null;
        for (Entry entry : entries) {
            if (entry != null && Entry.isInside(entry.phase())) {
                all = entry.outgoing().and(all);
            }
        }
        return all;
    }

    /** The phase of the pass that best entitles the thread to enter: COUNTED, GUEST, any other inside, or else FREE. */
    int standing() {
        int best = Entry.FREE;
        for (Entry entry : entries) {
            int phase = entry == null ? Entry.FREE : entry.phase();
            if (phase == Entry.COUNTED) {
                return phase;
            }
            if (phase == Entry.GUEST || (Entry.isInside(phase) && best == Entry.FREE)) {
                best = phase;
            }
        }
        return best;
    }
}
