package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.LogRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit: one batch is in flight, and what is proposed meanwhile makes up the next. That also keeps
 * records in order, since nothing follows a batch whose fate is unknown. Used only on the loop.
 */
public final class Proposer {
    static final int BATCH_BYTES = 512 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(Proposer.class);
    private static final long BACKLOG_BYTES = 32 << 20;
    private static final long NO_TERM = -1;

    private final ReplicatedLog log;
    private final Executor loop;
    private final Runnable onDeposed;
    private final Deque<LogRecord> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private long term = NO_TERM;
    private boolean sending;
    private long sentNanos;
    private LongConsumer commitListener = nanos -> {};

    /** Calls {@code onDeposed} when a record may not commit. Those behind it are dropped. */
    public Proposer(ReplicatedLog log, Executor loop, Runnable onDeposed) {
        this.log = log;
        this.loop = loop;
        this.onDeposed = onDeposed;
    }

    /** The listener hears how many nanoseconds each batch took to commit. */
    public void onCommit(LongConsumer listener) {
        commitListener = listener;
    }

    public void lead(long newTerm) {
        follow();
        term = newTerm;
    }

    public void follow() {
        term = NO_TERM;
        sending = false;
        waiting.clear();
        waitingBytes = 0;
    }

    /** Whether the disk is so far behind that new work should be turned away. */
    public boolean backlogged() {
        return waitingBytes > BACKLOG_BYTES;
    }

    public void propose(long proposingTerm, LogRecord record) {
        if (proposingTerm != term) {
            // The core has not yet reached the event that ended that term.
            return;
        }
        waiting.add(record);
        waitingBytes += record.getSerializedSize();
        if (!sending) {
            sending = true;
            loop.execute(() -> sendNext(proposingTerm));
        }
    }

    private void sendNext(long sendingTerm) {
        if (sendingTerm != term) {
            return;
        }
        if (waiting.isEmpty()) {
            sending = false;
            return;
        }
        sentNanos = System.nanoTime();
        var unused = log.append(takeBatch()).whenCompleteAsync((done, failure) -> settle(sendingTerm, failure), loop);
    }

    private Batch takeBatch() {
        Batch.Builder batch = Batch.newBuilder().setTerm(term);
        long bytes = 0;
        do {
            LogRecord record = waiting.remove();
            batch.addRecords(record);
            bytes += record.getSerializedSize();
        } while (!waiting.isEmpty() && bytes + waiting.element().getSerializedSize() <= BATCH_BYTES);
        waitingBytes -= bytes;
        return batch.build();
    }

    private void settle(long sendingTerm, @Nullable Throwable failure) {
        if (failure == null) {
            commitListener.accept(System.nanoTime() - sentNanos);
            sendNext(sendingTerm);
        } else if (sendingTerm == term) {
            giveUp(sendingTerm, "a record may not commit: " + failure.getMessage());
        }
    }

    /** Drops what has not been sent, and asks for a new election. */
    public void giveUp(long lostTerm, String why) {
        if (lostTerm == term) {
            LOG.warn("Giving up term {}, since {}", term, why);
            follow();
            onDeposed.run();
            log.resign(lostTerm);
        }
    }
}
