package io.fleetpoint.coordinator.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory of each operation's results, with its size and age. Used by one thread. */
final class Shelves {
    private static final Logger LOG = LoggerFactory.getLogger(Shelves.class);

    private final Path root;
    private final Retention retention;
    private final TreeMap<Long, Shelf> shelves = new TreeMap<>();
    private long totalBytes;

    private record Shelf(long bytes, long writtenAtMillis) {}

    Shelves(Path root, Retention retention) {
        this.root = root;
        this.retention = retention;
    }

    /** Finds what earlier runs left. */
    void scan() throws IOException {
        for (Path directory : list(root)) {
            String name = directory.getFileName().toString();
            if (name.matches("[1-9]\\d{0,17}") && Files.isDirectory(directory)) {
                long bytes = list(directory).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum();
                add(Long.parseLong(name), bytes, directory.toFile().lastModified());
            }
        }
    }

    void add(long operationId, long bytes, long nowMillis) {
        shelves.merge(
                operationId, new Shelf(bytes, nowMillis), (old, added) -> new Shelf(old.bytes() + bytes, nowMillis));
        totalBytes += bytes;
        while (totalBytes > retention.bytes() && !shelves.isEmpty()) {
            remove(shelves.firstKey());
        }
    }

    void expire(long nowMillis) {
        long oldest = nowMillis - retention.age().toMillis();
        shelves.entrySet().stream()
                .filter(shelf -> shelf.getValue().writtenAtMillis() < oldest)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::remove);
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
