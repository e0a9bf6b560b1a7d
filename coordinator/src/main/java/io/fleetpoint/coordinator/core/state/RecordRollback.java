package io.fleetpoint.coordinator.core.state;

import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Snapshot;
import java.util.ArrayList;
import java.util.List;

/**
 * A recent state of the ledger and the records since, so that a record which throws half way can be undone. It is
 * then void on every node, and again at every start. Stopping instead would stop all of them, for good.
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

    /** The ledger has applied the record in full. */
    public void applied(LogRecord record, DurableState state) {
        since.add(record);
        bytes += HeapEstimate.of(record);
        if (bytes > MAX_BYTES) {
            reset(state.snapshot());
        }
    }

    /** The ledger as it was after the last whole record, one position further on. */
    public DurableState skipRecord() {
        DurableState whole = new DurableState(state);
        since.forEach(whole::apply);
        reset(whole.snapshot().toBuilder().setPosition(whole.position() + 1).build());
        return new DurableState(state);
    }
}
