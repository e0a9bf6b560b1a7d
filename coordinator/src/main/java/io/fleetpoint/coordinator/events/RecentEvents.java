package io.fleetpoint.coordinator.events;

import io.fleetpoint.coordinator.api.Change;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The latest changes that this node has applied. Used only on the loop. */
public final class RecentEvents {
    private static final int KEPT = 10_000;

    private final NavigableMap<EventId, Change> changes = new TreeMap<>();
    private EventId forgotten = EventId.after(0);

    public void add(Change change) {
        changes.put(EventId.of(change), change);
        if (changes.size() > KEPT) {
            forgotten = changes.pollFirstEntry().getKey();
        }
    }

    /** A snapshot has taken the place of the log up to this position. */
    public void skipTo(long position) {
        changes.clear();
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
