package io.fleetpoint.coordinator.disk;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Files that appear whole or not at all, and are on the disk when the call returns. */
public final class DurableFiles {
    private static final boolean CAN_OPEN_DIRECTORIES = File.separatorChar == '/';

    private DurableFiles() {}

    public static void write(Path file, byte[] content) throws IOException {
        Path draft = file.resolveSibling("draft.tmp");
        try {
            Files.write(draft, content);
            publish(draft, file);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    /** The parent must exist. Does nothing if the directory does. */
    public static void createDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
            forceName(directory);
        }
    }

    /** Moves a finished file to its name, replacing what was there. */
    public static void publish(Path draft, Path file) throws IOException {
        force(draft, StandardOpenOption.WRITE);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        forceName(file);
    }

    /** For a file that someone else wrote. */
    public static void flush(Path file) throws IOException {
        force(file, StandardOpenOption.WRITE);
        forceName(file);
    }

    private static void forceName(Path file) throws IOException {
        if (CAN_OPEN_DIRECTORIES) {
            force(requireNonNull(file.toAbsolutePath().getParent()), StandardOpenOption.READ);
        }
    }

    private static void force(Path path, StandardOpenOption access) throws IOException {
        try (FileChannel channel = FileChannel.open(path, access)) {
            channel.force(true);
        }
    }
}
