package io.fleetpoint.kafka.support;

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
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Polls one consumer through the gate, on its polling thread. It fetches outside the gate, so that an idle consumer
 * never delays a drain. Records that meet a closed gate are put back by seeking, so that no commit or rebalance can
 * find a position beyond what the application has seen.
 */
final class GatedPoller<K, V> implements AutoCloseable {
    /** How soon a long poll notices that the gate has opened. */
    private static final Duration SLICE = Duration.ofMillis(20);

    private final Gate gate;
    private final Consumer<K, V> consumer;
    private final Set<TopicPartition> pausedByGate = new HashSet<>();
    private final Set<TopicPartition> delivered = new HashSet<>();

    /** Partitions that the application has had records from and has paused since: it may have kept some. */
    private final Set<TopicPartition> kept = new HashSet<>();

    private @Nullable Pass recordsPass;

    /** Completes when the gate opens. It is only a signal: its pass is closed at once. */
    private @Nullable CompletableFuture<Pass> waiting;

    GatedPoller(Gate gate, Consumer<K, V> consumer) {
        this.gate = gate;
        this.consumer = consumer;
    }

    ConsumerRecords<K, V> poll(Duration timeout, PollLoop loop) {
        ConsumerRecords<K, V> records;
        if (recordsPass != null && loop.isWorking(!kept.isEmpty())) {
            loop.sleep();
            records = consumer.poll(timeout);
        } else {
            finishRecords();
            loop.sleep();
            records = loop.retriesKeptRecords() && !kept.isEmpty() ? fetchAndEnter(timeout, loop) : fetch(timeout);
        }
        if (!records.isEmpty()) {
            delivered.addAll(records.partitions());
            if (!kept.isEmpty()) {
                kept.retainAll(consumer.assignment());
            }
        }
        return records;
    }

    private ConsumerRecords<K, V> fetchAndEnter(Duration timeout, PollLoop loop) {
        ConsumerRecords<K, V> records;
        try {
            records = fetch(timeout);
        } catch (WakeupException woken) {
            pollUntilInside(loop);
            throw woken;
        }
        pollUntilInside(loop);
        return records;
    }

    /** Neither a return nor a wake-up may end this early, since the loop takes either as its turn to retry. */
    private void pollUntilInside(PollLoop loop) {
        boolean woken = false;
        while (recordsPass == null && !enter()) {
            if (loop.isStopping()) {
                throw new KafkaException("Stopped while the gate " + gate.name() + " is closed");
            }
            try {
                ConsumerRecords<K, V> records = consumer.poll(SLICE);
                if (!records.isEmpty()) {
                    putBack(records);
                }
            } catch (WakeupException e) {
                woken = true;
            }
            resumeIfOpen();
        }
        if (woken) {
            throw new WakeupException();
        }
    }

    private ConsumerRecords<K, V> fetch(Duration timeout) {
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

    /** The end of a pause must not undo this. */
    void applicationPaused(Collection<TopicPartition> partitions) {
        partitions.forEach(pausedByGate::remove);
        partitions.stream().filter(delivered::contains).forEach(kept::add);
    }

    void applicationResumed(Collection<TopicPartition> partitions) {
        partitions.forEach(pausedByGate::remove);
        partitions.forEach(kept::remove);
    }

    @Override
    public void close() {
        finishRecords();
        if (waiting != null) {
            waiting.cancel(false);
        }
    }

    private boolean admit(ConsumerRecords<K, V> records) {
        if (enter()) {
            return true;
        }
        putBack(records);
        return false;
    }

    private boolean enter() {
        if (waiting == null) {
            CompletableFuture<Pass> entry = gate.enterAsync();
            if (entry.isDone() && !entry.isCompletedExceptionally()) {
                try (Pass pass = entry.join()) {
                    recordsPass = pass.attach();
                }
                return true;
            }
            waitFor(entry);
        }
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
        if (recordsPass != null) {
            recordsPass.close();
            recordsPass = null;
        }
    }
}
