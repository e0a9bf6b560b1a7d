package io.fleetpoint.coordinator.loop;

import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.HeapEstimate;

/** The heap taken by records that this node has proposed and not yet applied. */
final class UnappliedRecords {
    private static final long MAX_BYTES = 24 << 20;

    private long bytes;

    void count(Effect effect) {
        if (effect instanceof Effect.Propose propose) {
            bytes += HeapEstimate.of(propose.record());
        }
    }

    void count(Event event) {
        if (event instanceof Event.Committed committed) {
            committed.records().forEach(record -> bytes = Math.max(0, bytes - HeapEstimate.of(record)));
        } else if (event instanceof Event.Elected || event instanceof Event.Deposed) {
            bytes = 0;
        }
    }

    boolean isFull() {
        return bytes > MAX_BYTES;
    }
}
