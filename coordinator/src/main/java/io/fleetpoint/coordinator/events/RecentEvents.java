package io.fleetpoint.coordinator.events;

import io.fleetpoint.coordinator.api.Change;
import io.fleetpoint.coordinator.core.model.HeapEstimate;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The latest changes that this node has applied. Used only on the loop. */
public final class RecentEvents {
    private static final int KEPT = 10_000;
    private static final long KEPT_BYTES = 16 << 20;

    private final NavigableMap<EventId, Change> changes = new TreeMap<>();
    private EventId forgotten = EventId.after(0);
    private long bytes;

    public void add(Change change) {
        changes.put(EventId.of(change), change);
        bytes += HeapEstimate.of(change);
        while (changes.size() > KEPT || bytes > KEPT_BYTES) {
            Map.Entry<EventId, Change> oldest = changes.pollFirstEntry();
            bytes -= HeapEstimate.of(oldest.getValue());
            forgotten = oldest.getKey();
        }
    }

    /** A snapshot has taken the place of the log up to this position. */
    public void skipTo(long position) {
        changes.clear();
        bytes = 0;
        forgotten = EventId.after(position);
    }

    /** The latest id up to which changes are no longer known. */
    public EventId forgotten() {
        return forgotten;
    }

    public Collection<Change> after(EventId id) {
        return changes.tailMap(id, false).values();
    }
}
