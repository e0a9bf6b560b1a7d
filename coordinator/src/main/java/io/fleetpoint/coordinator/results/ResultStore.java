package io.fleetpoint.coordinator.results;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.disk.DurableFiles;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's results. Reports are kept and read on the loop, which never waits: one thread of the
 * store's own writes, reads and deletes them in the order asked. The methods for payloads block.
 *
 * <p>Reports are not forced to the disk. A verdict is in the log, and a power cut costs only its details.
 */
public final class ResultStore implements AutoCloseable {
    public static final long MAX_PAYLOAD_BYTES = 1L << 30;

    private static final Logger LOG = LoggerFactory.getLogger(ResultStore.class);
    private static final String DRAFT_SUFFIX = ".upload";
    private static final long MAX_UNWRITTEN_WEIGHT = 200_000;

    /** Payloads leave this much of the disk to the log. */
    private static final long SPARE_BYTES = 128L << 20;

    private final ObjectMapper json = JsonMapper.builder()
            .enable(DeserializationFeature.USE_LONG_FOR_INTS)
            .build();
    private final ScheduledExecutorService disk = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "fleetpoint-results");
        thread.setDaemon(true);
        return thread;
    });
    private final ReportCache cache = new ReportCache();
    private final AtomicLong unwrittenWeight = new AtomicLong();
    private final AtomicLong reservedBytes = new AtomicLong();
    private final AtomicLong drafts = new AtomicLong();
    private final Path root;
    private final Path incoming;
    private final Retention retention;
    private final Shelves shelves;

    /** Room for a payload, and the file to receive it in. */
    public record Draft(Path file, long bytes) {}

    private interface Chore {
        void run() throws IOException;
    }

    public ResultStore(Path root, Retention retention) throws IOException {
        this.root = root;
        this.retention = retention;
        incoming = Files.createDirectories(root.resolve("incoming"));
        for (Path file : Shelves.list(incoming)) {
            if (file.toString().endsWith(DRAFT_SUFFIX)) {
                Files.delete(file);
            }
        }
        shelves = new Shelves(root, retention);
        later("read the stored results", shelves::scan);
        var unused =
                disk.scheduleWithFixedDelay(() -> shelves.expire(System.currentTimeMillis()), 0, 10, TimeUnit.MINUTES);
    }

    public void keep(long operationId, long term, Report report) {
        cache.put(operationId, term, report);
        int weight = ReportCache.weightOf(report);
        if (unwrittenWeight.get() > MAX_UNWRITTEN_WEIGHT) {
            LOG.warn("The report of operation {} is not saved: the disk is not keeping up", operationId);
            return;
        }
        unwrittenWeight.addAndGet(weight);
        later("save a report", () -> {
            unwrittenWeight.addAndGet(-weight);
            byte[] bytes = json.writeValueAsBytes(report);
            Files.createDirectories(shelf(operationId));
            Files.write(reportFile(operationId, term), bytes);
            shelves.add(operationId, bytes.length, System.currentTimeMillis());
        });
    }

    /** The report kept under this term; empty if it is gone. */
    public CompletableFuture<Optional<Report>> report(long operationId, long term) {
        Optional<Report> cached = cache.get(operationId, term);
        return cached.isPresent()
                ? CompletableFuture.completedFuture(cached)
                : CompletableFuture.supplyAsync(() -> read(reportFile(operationId, term)), disk);
    }

    private Optional<Report> read(Path file) {
        try {
            return Optional.of(json.readValue(Files.readAllBytes(file), Report.class));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            LOG.warn("The report {} is unreadable: {}", file, Text.oneLine(e.toString()));
            return Optional.empty();
        }
    }

    public void retire(long operationId) {
        cache.remove(operationId);
        later("delete results", () -> shelves.remove(operationId));
    }

    /** Sets room aside, or throws a 507. Every draft must be {@linkplain #release released}. */
    public Draft reserve(long bytes) throws IOException {
        long limit = Math.min(MAX_PAYLOAD_BYTES, retention.bytes());
        if (bytes > limit) {
            throw new ProblemException(507, "a result of " + bytes + " bytes is above the limit of " + limit);
        }
        long free = Files.getFileStore(incoming).getUsableSpace() - SPARE_BYTES;
        if (reservedBytes.addAndGet(bytes) > free) {
            reservedBytes.addAndGet(-bytes);
            throw new ProblemException(507, "the data directory has no room for a result of " + bytes + " bytes");
        }
        return new Draft(incoming.resolve(drafts.incrementAndGet() + DRAFT_SUFFIX), bytes);
    }

    /** Makes a received draft the agent's payload, and returns its file. */
    public Path publish(Draft draft, long operationId, String instanceId) throws IOException {
        Path file = payloadFile(operationId, instanceId);
        long added = draft.bytes() - file.toFile().length();
        Files.createDirectories(shelf(operationId));
        DurableFiles.publish(draft.file(), file);
        later("count a result", () -> shelves.add(operationId, added, System.currentTimeMillis()));
        return file;
    }

    /** Gives the room back, and deletes what was not published. Does not block. */
    public void release(Draft draft) {
        reservedBytes.addAndGet(-draft.bytes());
        later("delete an unfinished upload", () -> Files.deleteIfExists(draft.file()));
    }

    public InputStream openPayload(long operationId, String instanceId) throws IOException {
        try {
            return Files.newInputStream(payloadFile(operationId, instanceId));
        } catch (NoSuchFileException e) {
            throw new IOException("it is no longer stored", e);
        }
    }

    private Path shelf(long operationId) {
        return root.resolve(Long.toString(operationId));
    }

    private Path reportFile(long operationId, long term) {
        return shelf(operationId).resolve("report-" + term + ".json");
    }

    private Path payloadFile(long operationId, String instanceId) {
        return shelf(operationId).resolve(Names.checkInstanceId(instanceId) + ".payload");
    }

    private void later(String what, Chore chore) {
        disk.execute(() -> {
            try {
                chore.run();
            } catch (IOException | RuntimeException e) {
                LOG.warn("Could not {}: {}", what, e.toString());
            }
        });
    }

    /** Finishes writing what was kept. */
    @Override
    public void close() {
        disk.shutdown();
        try {
            if (!disk.awaitTermination(10, TimeUnit.SECONDS)) {
                LOG.warn("Some reports were not saved: the disk is not keeping up");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
