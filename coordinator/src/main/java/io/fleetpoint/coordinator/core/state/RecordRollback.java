package io.fleetpoint.coordinator.core.state;

import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Snapshot;
import java.util.ArrayList;
import java.util.List;

/**
 * A recent copy of the durable state and the records since, so that a record which throws half way can be undone. Every
 * node then skips it, also when it replays the log. If a node stopped instead, every node would, at every start.
 */
public final class RecordRollback {
    private static final long MAX_BYTES = 4 << 20;

    private final List<LogRecord> since = new ArrayList<>();
    private Snapshot state = Snapshot.getDefaultInstance();
    private long bytes;

    public void reset(Snapshot snapshot) {
        state = snapshot;
        since.clear();
        bytes = 0;
    }

    /** The state has applied the record in full. */
    public void applied(LogRecord record, DurableState state) {
        since.add(record);
        bytes += HeapEstimate.of(record);
        if (bytes > MAX_BYTES) {
            reset(state.snapshot());
        }
    }

    /** The state as it was after the last whole record, one position further on. */
    public DurableState skipRecord() {
        DurableState whole = new DurableState(state);
        since.forEach(whole::apply);
        reset(whole.snapshot().toBuilder().setPosition(whole.position() + 1).build());
        return new DurableState(state);
    }
}
