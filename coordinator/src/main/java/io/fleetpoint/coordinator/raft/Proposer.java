package io.fleetpoint.coordinator.raft;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.LogRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit: one batch is in flight, and what is proposed meanwhile makes up the next. That also keeps
 * records in order, since nothing follows a batch whose fate is unknown. Used only on the core's thread.
 */
public final class Proposer {
    static final int BATCH_BYTES = 512 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(Proposer.class);
    private static final long BACKLOG_BYTES = 32 << 20;
    private static final long NO_TERM = -1;
    private static final long LONGEST_DELAY_MILLIS = 250;
    private static final CompletableFuture<Void> NOW = CompletableFuture.completedFuture(null);

    private final ReplicatedLog log;
    private final Executor loop;
    private final Runnable onDeposed;
    private final long longestDelayMillis;
    private final Deque<Proposal> waiting = new ArrayDeque<>();
    private CompletableFuture<Void> nextReady = NOW;
    private long waitingBytes;
    private long term = NO_TERM;
    private boolean sending;
    private long sentNanos;
    private LongConsumer commitListener = nanos -> {};

    private record Proposal(LogRecord record, CompletableFuture<Void> ready) {}

    /** Calls {@code onDeposed} when a record may not commit. Those behind it are dropped. */
    public Proposer(ReplicatedLog log, Executor loop, Runnable onDeposed) {
        this(log, loop, onDeposed, LONGEST_DELAY_MILLIS);
    }

    Proposer(ReplicatedLog log, Executor loop, Runnable onDeposed, long longestDelayMillis) {
        this.longestDelayMillis = longestDelayMillis;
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
        nextReady = NOW;
        waitingBytes = 0;
    }

    /** Whether the disk is so far behind that new work should be turned away. */
    public boolean backlogged() {
        return waitingBytes > BACKLOG_BYTES;
    }

    /**
 * Delays the next record until the work is done, for a quarter of a second at most. The delay ends at once when a
 * record that a paused fleet is waiting for is proposed behind it.
 */
    public void awaitBeforeNext(CompletableFuture<Void> work) {
        nextReady = CompletableFuture.allOf(nextReady, work)
                .completeOnTimeout(null, longestDelayMillis, TimeUnit.MILLISECONDS);
    }

    public void propose(long proposingTerm, LogRecord record) {
        if (proposingTerm != term) {
            // The core has not yet reached the event that ended that term.
            return;
        }
        waiting.add(new Proposal(record, nextReady));
        nextReady = NOW;
        if (record.hasHeld() || record.hasEnding()) {
            List.copyOf(waiting).forEach(earlier -> earlier.ready().complete(null));
        }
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
        if (!waiting.element().ready().isDone()) {
            var unused = waiting.element().ready().whenCompleteAsync((done, failure) -> sendNext(sendingTerm), loop);
            return;
        }
        sentNanos = System.nanoTime();
        var unused = log.append(takeBatch()).whenCompleteAsync((done, failure) -> onAppendFinished(sendingTerm, failure), loop);
    }

    private Batch takeBatch() {
        Batch.Builder batch = Batch.newBuilder().setTerm(term);
        long bytes = 0;
        do {
            LogRecord record = waiting.remove().record();
            batch.addRecords(record);
            bytes += record.getSerializedSize();
        } while (!waiting.isEmpty()
                && waiting.element().ready().isDone()
                && bytes + waiting.element().record().getSerializedSize() <= BATCH_BYTES);
        waitingBytes -= bytes;
        return batch.build();
    }

    private void onAppendFinished(long sendingTerm, @Nullable Throwable failure) {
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
