package io.fleetpoint.coordinator.loop;

import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.log.LogRecord;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Passes committed records to the loop no faster than it applies them. A replay would otherwise fill the heap. */
public final class CommitThrottle {
    private static final int MAX_BYTES = 8 << 20;
    private static final long RECHECK_MILLIS = 100;

    private final CoreLoop loop;
    private final Semaphore room = new Semaphore(MAX_BYTES);

    public CommitThrottle(CoreLoop loop) {
        this.loop = loop;
    }

    /** Blocks while the loop is behind, so never call this on the loop. */
    public void deliver(List<LogRecord> records, Runnable onApplied) {
        int bytes = (int)
                Math.min(MAX_BYTES, records.stream().mapToLong(HeapEstimate::of).sum());
        int taken = awaitRoom(bytes) ? bytes : 0;
        loop.execute(() -> {
            loop.tell(new Event.Committed(records));
            room.release(taken);
            onApplied.run();
        });
    }

    private boolean awaitRoom(int bytes) {
        try {
            while (!loop.isStopped()) {
                if (room.tryAcquire(bytes, RECHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                    return true;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }
}
