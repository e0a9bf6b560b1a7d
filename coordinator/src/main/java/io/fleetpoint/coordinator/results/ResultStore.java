package io.fleetpoint.coordinator.results;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.disk.DurableFiles;
import io.fleetpoint.coordinator.grid.Replicas;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's results. Reports are kept and read on the loop, which never waits: one thread of the
 * store's own writes, reads and deletes them in the order asked. The methods for payloads block. What is
 * stored here is also offered to the other nodes.
 *
 * <p>Reports are not forced to the disk. A verdict is in the log, and a power cut costs only its details.
 */
public final class ResultStore implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(ResultStore.class);
    private static final String DRAFT_SUFFIX = ".upload";
    private static final long MAX_UNWRITTEN_WEIGHT = 50_000;

    /** A larger payload stays in this node's files alone. */
    private static final long MAX_REPLICATED_BYTES = 1 << 20;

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
    private final Replicas replicas;

    /** Room for a payload, and the file to receive it in. */
    public record Draft(Path file, long bytes) {}

    private interface Chore {
        void run() throws IOException;
    }

    public ResultStore(Path root, Retention retention, Replicas replicas) throws IOException {
        this.replicas = replicas;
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
        ResultFile file = ResultFile.report(operationId, term);
        replicas.offer(file.path(), weight, () -> json.writeValueAsBytes(report));
        if (unwrittenWeight.get() > MAX_UNWRITTEN_WEIGHT) {
            LOG.warn("The report of operation {} is not saved: the disk is not keeping up", operationId);
            return;
        }
        unwrittenWeight.addAndGet(weight);
        later("save a report", () -> {
            unwrittenWeight.addAndGet(-weight);
            byte[] bytes = json.writeValueAsBytes(report);
            Files.createDirectories(shelf(operationId));
            Files.write(locate(file), bytes);
            shelves.add(operationId, bytes.length, System.currentTimeMillis());
        });
    }

    /** The report kept under this term; empty if it is gone. */
    public CompletableFuture<Optional<Report>> report(long operationId, long term) {
        Optional<Report> cached = cache.get(operationId, term);
        return cached.isPresent()
                ? CompletableFuture.completedFuture(cached)
                : CompletableFuture.supplyAsync(() -> read(ResultFile.report(operationId, term)), disk);
    }

    private Optional<Report> read(ResultFile file) {
        try {
            return parse(file, Files.readAllBytes(locate(file)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            return unreadable(file, e);
        }
    }

    Optional<Report> parse(ResultFile file, byte[] bytes) {
        try {
            return Optional.of(json.readValue(bytes, Report.class));
        } catch (IOException e) {
            return unreadable(file, e);
        }
    }

    private static <T> Optional<T> unreadable(ResultFile file, IOException cause) {
        LOG.warn("The result {} is unreadable: {}", file.path(), Text.oneLine(cause.toString()));
        return Optional.empty();
    }

    /** If the disk is far behind, the files are left to go by their age. */
    public void retire(long operationId) {
        cache.remove(operationId);
        if (unwrittenWeight.get() <= 2 * MAX_UNWRITTEN_WEIGHT) {
            unwrittenWeight.incrementAndGet();
            later("delete results", () -> {
                unwrittenWeight.decrementAndGet();
                shelves.remove(operationId);
            });
        }
    }

    /** Retires what left the history while this node was away, when a snapshot takes the place of those records. */
    public void retireUpTo(long lastId, Set<Long> except) {
        later("delete results", () -> shelves.removeUpTo(lastId, except));
    }

    /** Tells the listener every second, on the store's thread, how large a payload would fit. */
    public void watchRoom(LongConsumer listener) {
        Runnable measure = () -> listener.accept(Math.max(
                1,
                Math.min(retention.bytes(), incoming.toFile().getUsableSpace() - SPARE_BYTES - reservedBytes.get())));
        var unused = disk.scheduleWithFixedDelay(measure, 0, 1, TimeUnit.SECONDS);
    }

    /** Sets room aside, or throws a 507. Every draft must be {@linkplain #release released}. */
    public Draft reserve(long bytes) throws IOException {
        long limit = retention.bytes();
        if (bytes > limit) {
            throw new ProblemException(507, "a result of " + bytes + " bytes is above the limit of " + limit);
        }
        long free = Files.getFileStore(incoming).getUsableSpace() - SPARE_BYTES;
        if (reservedBytes.addAndGet(bytes) > free) {
            reservedBytes.addAndGet(-bytes);
            throw new ProblemException(507, "the data directory has no room for a result of " + bytes + " bytes");
        }
        return new Draft(scratchFile(), bytes);
    }

    /** A place for a file that is only needed for a moment. One that a crash leaves goes at the next start. */
    public Path scratchFile() {
        return incoming.resolve(drafts.incrementAndGet() + DRAFT_SUFFIX);
    }

    /** Whether the log has the disk space that results leave to it. Blocks. */
    public boolean hasSpareRoom() {
        return incoming.toFile().getUsableSpace() > SPARE_BYTES;
    }

    /** Makes a received draft the agent's payload, and returns its file. */
    public Path publish(Draft draft, long operationId, String instanceId) throws IOException {
        ResultFile payload = ResultFile.payload(operationId, instanceId);
        Path file = locate(payload);
        long added = draft.bytes() - file.toFile().length();
        Files.createDirectories(shelf(operationId));
        DurableFiles.publish(draft.file(), file);
        later("count a result", () -> shelves.add(operationId, added, System.currentTimeMillis()));
        if (draft.bytes() <= MAX_REPLICATED_BYTES) {
            replicas.offer(payload.path(), 1, () -> Files.readAllBytes(file));
        }
        return file;
    }

    /** Gives the room back, and deletes what was not published. Does not block. */
    public void release(Draft draft) {
        reservedBytes.addAndGet(-draft.bytes());
        later("delete an unfinished upload", () -> Files.deleteIfExists(draft.file()));
    }

    /** Empty if this node has no such file, or cannot read it. */
    Optional<InputStream> open(ResultFile file) {
        try {
            return Optional.of(Files.newInputStream(locate(file)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            return unreadable(file, e);
        }
    }

    /** Where the file is, once all that was kept before is written; empty if there is none. Does not block. */
    public CompletableFuture<Optional<Path>> written(ResultFile file) {
        return CompletableFuture.supplyAsync(() -> Optional.of(locate(file)).filter(Files::isRegularFile), disk);
    }

    private Path shelf(long operationId) {
        return root.resolve(Long.toString(operationId));
    }

    private Path locate(ResultFile file) {
        return root.resolve(file.path());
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
