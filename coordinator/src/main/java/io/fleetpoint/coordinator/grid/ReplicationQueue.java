package io.fleetpoint.coordinator.grid;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What waits to be replicated, in order. When it is full the oldest goes, so it never falls far behind. Thread-safe. */
final class ReplicationQueue {
    private final Deque<Entry> entries = new ArrayDeque<>();
    private final long maxWeight;
    private long weight;
    private long dropped;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

    /** {@code done} completes when the value is replicated or given up. */
    record Entry(String name, int weight, Callable<byte[]> value, CompletableFuture<Void> done) {}

    ReplicationQueue(long maxWeight) {
        this.maxWeight = maxWeight;
    }

    synchronized void add(String name, int entryWeight, Callable<byte[]> value) {
        last = new CompletableFuture<>();
        entries.add(new Entry(name, entryWeight, value, last));
        weight += entryWeight;
        while (weight > maxWeight && entries.size() > 1) {
            dropped++;
            requireNonNull(poll()).done().complete(null);
        }
        notifyAll();
    }

    synchronized @Nullable Entry poll() {
        Entry entry = entries.poll();
        if (entry != null) {
            weight -= entry.weight();
        }
        return entry;
    }

    synchronized void awaitEntry() throws InterruptedException {
        while (entries.isEmpty()) {
            wait();
        }
    }

    /** Completes once all that was added so far is done. */
    synchronized CompletableFuture<Void> drained() {
        return last.copy();
    }

    /** How many entries were dropped since the last call. */
    synchronized long takeDropped() {
        long count = dropped;
        dropped = 0;
        return count;
    }
}
