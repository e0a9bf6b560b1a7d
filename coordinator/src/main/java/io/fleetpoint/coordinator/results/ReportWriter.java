package io.fleetpoint.coordinator.results;

import io.fleetpoint.coordinator.disk.DurableFiles;
import io.fleetpoint.proto.Text;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Forces reports to the disk, in order. Answers wait for it, so it has its own thread, which slow deletions cannot
 * hold up. A report that the disk refuses is tried again every second.
 */
final class ReportWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ReportWriter.class);
    private static final long MAX_UNWRITTEN_WEIGHT = 50_000;
    private static final String SLOW = "the disk is not keeping up";

    private final ScheduledExecutorService thread;
    private final AtomicLong unwrittenWeight = new AtomicLong();
    private final Deque<Job> failed = new ArrayDeque<>();

    /** How far one report is on its way to the disk. Any thread may ask. */
    static final class Saving {
        /** Completes after the first attempt, however that went. */
        final CompletableFuture<Void> tried = new CompletableFuture<>();

        /** Completes with the file's size once it is on the disk, which may be never. */
        final CompletableFuture<Integer> saved = new CompletableFuture<>();

        private volatile String lastFailure = SLOW;

        /** Why it is not on the disk; null if it is. */
        @Nullable
        String whyUnsaved() {
            return saved.isDone() ? null : lastFailure;
        }
    }

    private record Job(Path file, int weight, Callable<byte[]> content, Saving saving) {}

    ReportWriter(ScheduledExecutorService thread) {
        this.thread = thread;
        var unused = thread.scheduleWithFixedDelay(this::retry, 1, 1, TimeUnit.SECONDS);
    }

    Saving save(Path file, int weight, Callable<byte[]> content) {
        Job job = new Job(file, weight, content, new Saving());
        if (unwrittenWeight.get() > MAX_UNWRITTEN_WEIGHT) {
            giveUpForNow(job);
            return job.saving();
        }
        unwrittenWeight.addAndGet(weight);
        thread.execute(() -> {
            try {
                if (!attempt(job)) {
                    giveUpForNow(job);
                }
            } finally {
                job.saving().tried.complete(null);
            }
        });
        return job.saving();
    }

    private static void giveUpForNow(Job job) {
        LOG.warn("The report {} is not saved: {}", Text.oneLine(job.file().toString()), job.saving().lastFailure);
        job.saving().tried.complete(null);
    }

    private void retry() {
        Job job = failed.poll();
        while (job != null && attempt(job)) {
            job = failed.poll();
        }
    }

    private boolean attempt(Job job) {
        try {
            byte[] bytes = job.content().call();
            DurableFiles.createDirectory(Objects.requireNonNull(job.file().getParent()));
            DurableFiles.write(job.file(), bytes);
            unwrittenWeight.addAndGet(-job.weight());
            job.saving().saved.complete(bytes.length);
            return true;
        } catch (Exception e) {
            // Callers see this, and the message of a file system's exception has the server's paths.
            String reason = e instanceof FileSystemException named ? named.getReason() : e.getMessage();
            job.saving().lastFailure = Text.oneLine(Objects.requireNonNullElse(reason, "the file cannot be written"));
            failed.add(job);
            return false;
        }
    }
}
