package io.fleetpoint.coordinator.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory of each operation's results, with its size and age. Used by one thread. */
final class Shelves {
    private static final Logger LOG = LoggerFactory.getLogger(Shelves.class);

    private final Path root;
    private final TreeMap<Long, Shelf> shelves = new TreeMap<>();
    private long totalBytes;

    private record Shelf(long id, long bytes, int payloads, long writtenAtMillis) {}

    Shelves(Path root) {
        this.root = root;
    }

    /** Finds what earlier runs left. */
    void scan() throws IOException {
        for (Path directory : list(root)) {
            String name = directory.getFileName().toString();
            if (name.matches("[1-9]\\d{0,17}") && Files.isDirectory(directory)) {
                long writtenAtMillis = directory.toFile().lastModified();
                add(Long.parseLong(name), 0, 0, writtenAtMillis);
                for (Path file : list(directory)) {
                    int payloads = file.toString().endsWith(ResultFile.PAYLOAD) ? 1 : 0;
                    add(Long.parseLong(name), file.toFile().length(), payloads, writtenAtMillis);
                }
            }
        }
    }

    void add(long operationId, long bytes, int payloads, long nowMillis) {
        shelves.put(
                operationId,
                new Shelf(operationId, bytesOf(operationId) + bytes, payloadsOf(operationId) + payloads, nowMillis));
        totalBytes += bytes;
    }

    long totalBytes() {
        return totalBytes;
    }

    long bytesOf(long operationId) {
        Shelf shelf = shelves.get(operationId);
        return shelf == null ? 0 : shelf.bytes();
    }

    int payloadsOf(long operationId) {
        Shelf shelf = shelves.get(operationId);
        return shelf == null ? 0 : shelf.payloads();
    }

    long bytesExcept(LongPredicate kept) {
        return except(kept).mapToLong(Shelf::bytes).sum();
    }

    /** Frees this much, oldest first. Receipts and outcomes free next to nothing, so they go only after all payloads. */
    void evict(long bytes, LongPredicate kept) {
        if (bytes <= 0) {
            return;
        }
        long goal = totalBytes - bytes;
        for (Shelf shelf : except(kept)
                .sorted(Comparator.comparing((Shelf each) -> each.payloads() == 0)
                        .thenComparingLong(Shelf::writtenAtMillis))
                .toList()) {
            if (totalBytes > goal) {
                remove(shelf.id());
            }
        }
    }

    void removeOlderThan(long millis, LongPredicate kept) {
        except(kept).filter(shelf -> shelf.writtenAtMillis() < millis).toList().forEach(shelf -> remove(shelf.id()));
    }

    private Stream<Shelf> except(LongPredicate kept) {
        return shelves.values().stream().filter(shelf -> !kept.test(shelf.id()));
    }

    void removeUpTo(long lastId, Set<Long> except) {
        shelves.headMap(lastId, true).keySet().stream()
                .filter(id -> !except.contains(id))
                .toList()
                .forEach(this::remove);
    }

    void remove(long operationId) {
        Shelf shelf = shelves.remove(operationId);
        if (shelf == null) {
            return;
        }
        totalBytes -= shelf.bytes();
        Path directory = root.resolve(Long.toString(operationId));
        try {
            for (Path file : list(directory)) {
                Files.delete(file);
            }
            Files.delete(directory);
        } catch (IOException e) {
            LOG.warn("The results of operation {} could not be deleted: {}", operationId, e.toString());
        }
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }
}
