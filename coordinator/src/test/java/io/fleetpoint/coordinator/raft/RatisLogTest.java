package io.fleetpoint.coordinator.raft;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.log.Batch;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Node;
import io.fleetpoint.coordinator.log.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RatisLogTest {
    @TempDir
    Path directory;

    /** Its state is how many records it has been given. */
    static final class Counter implements ReplicatedLog.Listener {
        final BlockingQueue<Long> terms = new LinkedBlockingQueue<>();
        final AtomicLong records = new AtomicLong();
        final AtomicInteger depositions = new AtomicInteger();
        final Semaphore applying = new Semaphore(1);
        final List<String> failures = new CopyOnWriteArrayList<>();

        long nextTerm() throws InterruptedException {
            return requireNonNull(terms.poll(30, TimeUnit.SECONDS), "no election");
        }

        @Override
        public void elected(long term) {
            terms.add(term);
        }

        @Override
        public void deposed() {
            depositions.incrementAndGet();
        }

        @Override
        public void committed(List<LogRecord> batch) {
            applying.acquireUninterruptibly();
            records.addAndGet(batch.size());
            applying.release();
        }

        @Override
        public CompletableFuture<Snapshot> snapshot() {
            return CompletableFuture.completedFuture(
                    Snapshot.newBuilder().setPosition(records.get()).build());
        }

        @Override
        public void restore(Snapshot snapshot) {
            records.set(snapshot.getPosition());
        }

        @Override
        public void failed(String what, Throwable cause) {
            failures.add(what);
        }
    }

    static Batch batch(long term, int bytes) {
        return Batch.newBuilder()
                .setTerm(term)
                .addRecords(
                        LogRecord.newBuilder().setAnnounced(Node.newBuilder().setId("x".repeat(bytes))))
                .build();
    }

    private long recordsAfterRestart() throws Exception {
        Counter counter = new Counter();
        try (RatisLog log = new RatisLog(directory, "a", SnapshotPolicy.DEFAULT, counter)) {
            log.start();
            counter.nextTerm();
            return counter.records.get();
        }
    }

    @Test
    void whatWasDecidedInAnEarlierTermIsNeverApplied() throws Exception {
        Counter counter = new Counter();
        try (RatisLog log = new RatisLog(directory, "a", SnapshotPolicy.DEFAULT, counter)) {
            log.start();
            long first = counter.nextTerm();
            log.append(batch(first, 1)).get();
            log.resign(first);
            long second = counter.nextTerm();

            assertThat(second).isGreaterThan(first);
            assertThat(counter.depositions).hasValue(1);
            assertThatThrownBy(() -> log.append(batch(first, 1)).get()).hasMessageContaining("is over");
            log.append(batch(second, 1)).get();
            assertThat(counter.records).hasValue(2);
        }
        assertThat(counter.failures).isEmpty();
        assertThat(recordsAfterRestart()).isEqualTo(2);
    }

    @Test
    void resigningBecauseTheLogIsClosingIsNoFault() throws Exception {
        Counter counter = new Counter();
        RatisLog log = new RatisLog(directory, "a", SnapshotPolicy.DEFAULT, counter);
        log.start();
        long term = counter.nextTerm();
        // The close waits for this record to be applied, so the log stays half closed.
        counter.applying.acquire();
        var unused = log.append(batch(term, 1));
        await().until(counter.applying::hasQueuedThreads);
        FutureTask<?> closing = new FutureTask<>(() -> {
            log.close();
            return null;
        });
        new Thread(closing).start();
        await().until(() -> log.append(batch(term, 1)).isCompletedExceptionally());

        log.resign(term);
        counter.applying.release();
        closing.get();

        assertThat(counter.failures).isEmpty();
    }

    @Test
    void snapshotsKeepTheLogFarSmallerThanWhatPassedThroughIt() throws Exception {
        Counter counter = new Counter();
        try (RatisLog log = new RatisLog(directory, "a", new SnapshotPolicy(Long.MAX_VALUE, 2 << 20), counter)) {
            log.start();
            long term = counter.nextTerm();
            for (int i = 0; i < 80; i++) {
                log.append(batch(term, 512 << 10)).get();
            }
        }
        try (Stream<Path> files = Files.walk(directory)) {
            assertThat(files.mapToLong(file -> file.toFile().length()).sum()).isLessThan(20 << 20);
        }
        assertThat(recordsAfterRestart()).isEqualTo(80);
    }
}
