package io.fleetpoint.coordinator.grid;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the queued values to the grid from one thread, a batch at a time. They stay queued while the grid is down. */
final class Replicator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replicator.class);
    private static final int BATCH_ENTRIES = 512;
    private static final int BATCH_BYTES = 512 << 10;
    private static final int ATTEMPTS = 3;
    private static final long RETRY_MILLIS = 250;

    /** Under load, this gap turns thousands of writes a second into a few dozen. */
    private static final long GAP_MILLIS = 25;

    private static final long WARNING_GAP_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final HazelcastMember member;
    private final ValueCipher cipher;
    private final ReplicationQueue queue;
    private final Thread writer = new Thread(this::run, "fleetpoint-grid-writer");
    private volatile boolean closed;
    private long lost;
    private long warnedAtNanos = System.nanoTime() - WARNING_GAP_NANOS;

    Replicator(HazelcastMember member, ValueCipher cipher, ReplicationQueue queue) {
        this.member = member;
        this.cipher = cipher;
        this.queue = queue;
        writer.setDaemon(true);
    }

    void start() {
        writer.start();
    }

    private void run() {
        try {
            while (!closed) {
                queue.awaitEntry();
                if (member.isUp()) {
                    writeBatch();
                }
                warnOfLosses();
                Thread.sleep(member.isUp() ? GAP_MILLIS : RETRY_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void writeBatch() throws InterruptedException {
        PagedValues batch = new PagedValues();
        List<CompletableFuture<Void>> taken = new ArrayList<>();
        while (taken.size() < BATCH_ENTRIES && batch.bytes() < BATCH_BYTES) {
            ReplicationQueue.Entry entry = queue.poll();
            if (entry == null) {
                break;
            }
            taken.add(entry.done());
            try {
                batch.add(
                        entry.name(), cipher.encrypt(entry.name(), entry.value().call()));
            } catch (Exception e) {
                LOG.debug("{} went before it could be replicated", entry.name(), e);
            }
        }
        if (!write(batch)) {
            lost += taken.size();
        }
        taken.forEach(done -> done.complete(null));
    }

    private boolean write(PagedValues batch) throws InterruptedException {
        for (int attempt = 0; attempt < ATTEMPTS && !closed; attempt++) {
            try {
                // Heads go last, so that a reader who finds one finds the rest.
                member.map(GridMap.PAGES).setAll(batch.pages);
                member.map(GridMap.HEADS).setAll(batch.heads);
                return true;
            } catch (Exception e) {
                // Hazelcast also throws checked exceptions that it does not declare.
                LOG.debug("A write to the grid failed", e);
                Thread.sleep(RETRY_MILLIS);
            }
        }
        return false;
    }

    private void warnOfLosses() {
        lost += queue.takeDropped();
        if (lost > 0 && !closed && System.nanoTime() - warnedAtNanos >= WARNING_GAP_NANOS) {
            LOG.warn("{} results are only on this node: the grid is down or not keeping up", lost);
            lost = 0;
            warnedAtNanos = System.nanoTime();
        }
    }

    @Override
    public void close() {
        closed = true;
        writer.interrupt();
    }
}
