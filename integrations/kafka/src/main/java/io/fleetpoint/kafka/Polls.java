package io.fleetpoint.kafka;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's way through the gate, on its polling thread. It fetches outside the gate, so that an idle consumer
 * never delays a drain. Records that meet a closed gate are put back by seeking, so that no commit or rebalance can
 * find a position beyond what the application has seen.
 */
final class Polls<K, V> implements AutoCloseable {
    /** How soon a long poll notices that the gate has opened. */
    private static final Duration SLICE = Duration.ofMillis(20);

    private final Gate gate;
    private final Consumer<K, V> consumer;
    private final Set<TopicPartition> pausedByGate = new HashSet<>();
    private @Nullable Pass inHand;

    /** A place among the gate's waiting work, which only tells when it opens. */
    private @Nullable CompletableFuture<Pass> waiting;

    Polls(Gate gate, Consumer<K, V> consumer) {
        this.gate = gate;
        this.consumer = consumer;
    }

    ConsumerRecords<K, V> poll(Duration timeout) {
        finishRecords();
        long startNanos = System.nanoTime();
        Duration left = timeout;
        do {
            resumeIfOpen();
            ConsumerRecords<K, V> records = consumer.poll(waiting != null && left.compareTo(SLICE) > 0 ? SLICE : left);
            if (records.isEmpty() ? waiting == null : admit(records)) {
                return records;
            }
            left = timeout.minusNanos(System.nanoTime() - startNanos);
        } while (left.compareTo(Duration.ZERO) > 0);
        return ConsumerRecords.empty();
    }

    Set<TopicPartition> pausedByApplication() {
        Set<TopicPartition> paused = new HashSet<>(consumer.paused());
        paused.removeAll(pausedByGate);
        return paused;
    }

    /** The application has paused or resumed these itself, which the end of a pause must not undo. */
    void leaveToApplication(Collection<TopicPartition> partitions) {
        partitions.forEach(pausedByGate::remove);
    }

    @Override
    public void close() {
        finishRecords();
        if (waiting != null) {
            waiting.cancel(false);
        }
    }

    private boolean admit(ConsumerRecords<K, V> records) {
        if (waiting == null) {
            CompletableFuture<Pass> entry = gate.enterAsync();
            if (entry.isDone() && !entry.isCompletedExceptionally()) {
                try (Pass pass = entry.join()) {
                    inHand = pass.attach();
                }
                return true;
            }
            waitFor(entry);
        }
        putBack(records);
        return false;
    }

    private void putBack(ConsumerRecords<K, V> records) {
        for (TopicPartition partition : records.partitions()) {
            List<ConsumerRecord<K, V>> unseen = records.records(partition);
            if (!unseen.isEmpty()) {
                consumer.seek(
                        partition,
                        new OffsetAndMetadata(
                                unseen.get(0).offset(), unseen.get(0).leaderEpoch(), ""));
            }
        }
        Set<TopicPartition> fetching = new HashSet<>(consumer.assignment());
        fetching.removeAll(consumer.paused());
        consumer.pause(fetching);
        pausedByGate.addAll(fetching);
    }

    private void waitFor(CompletableFuture<Pass> entry) {
        waiting = entry;
        var unused = entry.thenAccept(Pass::close);
    }

    private void resumeIfOpen() {
        if (waiting == null || !waiting.isDone()) {
            return;
        }
        if (waiting.isCompletedExceptionally()) {
            waitFor(gate.enterAsync());
            return;
        }
        pausedByGate.retainAll(consumer.assignment());
        consumer.resume(Set.copyOf(pausedByGate));
        pausedByGate.clear();
        waiting = null;
    }

    private void finishRecords() {
        if (inHand != null) {
            inHand.close();
            inHand = null;
        }
    }
}
