package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An ordered, durable log with one leader to a term. */
public interface ReplicatedLog extends Cluster, Closeable {
    /** Replays what is stored to the listener, and stands for election. */
    void start() throws IOException;

    /** Completes once the batch has been given to the listener. After a failure it may still commit. */
    CompletableFuture<?> append(Batch batch);

    /** Ends this node's leadership of the term, if it still has it; or else reports {@link Listener#failed}. */
    void resign(long term);

    /** Called on the log's threads, and never to be blocked. Calls take effect in the order made. */
    interface Listener {
        /** Everything that earlier terms committed has been delivered. */
        void elected(long term);

        void deposed();

        void committed(List<LogRecord> records);

        /** The state after exactly the records delivered so far. */
        CompletableFuture<Snapshot> snapshot();

        void restore(Snapshot snapshot);

        /** The log can do no more. */
        void failed(String what, @Nullable Throwable cause);
    }
}
