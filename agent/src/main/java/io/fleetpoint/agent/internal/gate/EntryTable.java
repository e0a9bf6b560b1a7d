package io.fleetpoint.agent.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.GateClosedException;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of one agent, where a closer can find it. Lock-free.
 *
 * <p>An entry stays in its cell for as long as it is in use, so a scan cannot miss one that was published
 * before it began. Threads never deregister: a newcomer, or a sweep, evicts what is no longer used.
 */
final class EntryTable {
    /** With each segment twice the last, about four million cells. */
    static final int MAX_SEGMENTS = 16;

    private static final int FIRST_SEGMENT = 64;
    private static final int PROBES = 8;

    private final AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Entry>> segments;

    /**
     * Weak, because a holder leads back to this key, and a thread that outlives the agent would keep both
     * and their class loader. The holder's entries keep it alive for as long as it matters.
     */
    @SuppressWarnings("ThreadLocalUsage") // Several agents share a JVM, and their passes must not mix.
    private final ThreadLocal<@Nullable WeakReference<Holder>> holders = new ThreadLocal<>();

    private volatile long nowNanos;

    EntryTable(int maxSegments) {
        segments = new AtomicReferenceArray<>(maxSegments);
    }

    /** The coarse clock. */
    long nowNanos() {
        return nowNanos;
    }

    void advanceTo(long nowNanos) {
        this.nowNanos = nowNanos;
    }

    /** The calling thread's holder, if it has one. */
    @Nullable
    Holder findHolder() {
        WeakReference<Holder> reference = holders.get();
        return reference == null ? null : reference.get();
    }

    Holder holder() {
        Holder holder = findHolder();
        if (holder == null) {
            holder = new Holder(this);
            holders.set(new WeakReference<>(holder));
        }
        return holder;
    }

    /** Publishes a new {@link Entry#LIVE} entry. */
    Entry publish(@Nullable Holder holder, LocalGate gate, @Nullable Header header) {
        long now = nowNanos;
        Entry entry = Entry.live(holder, gate, header, now);
        int start = ThreadLocalRandom.current().nextInt();
        for (int level = 0; level < segments.length(); level++) {
            AtomicReferenceArray<@Nullable Entry> segment = segment(level);
            for (int probe = 0; probe < PROBES; probe++) {
                int cell = (start + probe) & (segment.length() - 1);
                Entry tenant = segment.get(cell);
                if ((tenant == null || tenant.evictIfUnused(now)) && segment.compareAndSet(cell, tenant, entry)) {
                    return entry;
                }
            }
        }
        throw new GateClosedException(gate.name(), "the agent has too many open passes; look for ones never closed");
    }

    private AtomicReferenceArray<@Nullable Entry> segment(int level) {
        if (segments.get(level) == null) {
            segments.compareAndSet(level, null, new AtomicReferenceArray<>(FIRST_SEGMENT << level));
        }
        return requireNonNull(segments.get(level));
    }

    void forEach(Consumer<Entry> action) {
        scan(false, action);
    }

    /** As {@link #forEach}, dropping unused entries, and with them their threads, on the way. */
    void sweep(Consumer<Entry> action) {
        scan(true, action);
    }

    private void scan(boolean evict, Consumer<Entry> action) {
        for (int level = 0; level < segments.length(); level++) {
            AtomicReferenceArray<@Nullable Entry> segment = segments.get(level);
            if (segment == null) {
                return;
            }
            for (int cell = 0; cell < segment.length(); cell++) {
                Entry entry = segment.get(cell);
                if (entry == null) {
                    continue;
                }
                if (evict && entry.evictIfUnused(nowNanos)) {
                    segment.compareAndSet(cell, entry, null);
                } else {
                    action.accept(entry);
                }
            }
        }
    }
}
