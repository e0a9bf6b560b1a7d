package io.fleetpoint.harness.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** A workspace in a temporary directory. Closing it, or the JVM's exit, ends its processes and deletes it. */
public final class TemporaryWorkspace implements Workspace, AutoCloseable {
    private final Path directory = Files.createTempDirectory("fleetpoint-workspace");
    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();

    public TemporaryWorkspace() throws IOException {
        // PostgreSQL may run as another user.
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    @Override
    public Path directory() {
        return directory;
    }

    @Override
    public <T extends AutoCloseable> T own(T part) {
        owned.push(part);
        return part;
    }

    @Override
    public synchronized void close() {
        for (AutoCloseable part = owned.poll(); part != null; part = owned.poll()) {
            try {
                part.close();
            } catch (Exception | AssertionError e) {
                System.err.println("could not stop " + part + ": " + e);
            }
        }
        try {
            Directories.delete(directory);
        } catch (IOException | UncheckedIOException e) {
            System.err.println("could not delete " + directory + ": " + e);
        }
    }
}
