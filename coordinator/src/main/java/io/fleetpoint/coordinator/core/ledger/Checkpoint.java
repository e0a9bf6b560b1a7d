package io.fleetpoint.coordinator.core.ledger;

import io.fleetpoint.coordinator.core.Footprint;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Snapshot;
import java.util.ArrayList;
import java.util.List;

/**
 * A recent state of the ledger and the records since, so that a record which throws half way can be undone. It is
 * then void on every node, and again at every start. Stopping instead would stop all of them, for good.
 */
public final class Checkpoint {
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
    public void applied(LogRecord record, Ledger ledger) {
        since.add(record);
        bytes += Footprint.of(record);
        if (bytes > MAX_BYTES) {
            reset(ledger.snapshot());
        }
    }

    /** The ledger as it was after the last whole record, one position further on. */
    public Ledger skipRecord() {
        Ledger whole = new Ledger(state);
        since.forEach(whole::apply);
        reset(whole.snapshot().toBuilder().setPosition(whole.position() + 1).build());
        return new Ledger(state);
    }
}
