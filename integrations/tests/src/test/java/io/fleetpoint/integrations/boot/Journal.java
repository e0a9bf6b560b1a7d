package io.fleetpoint.integrations.boot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A file in the working directory for each kind of work, which grows by a byte when some of it is done. */
final class Journal {
    private Journal() {}

    static void write(String kind) {
        try {
            Files.writeString(Path.of(kind), ".", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Slow enough to outlast a drain that does not wait for it. */
    static void writeSlowly(String kind) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
        write(kind);
    }
}
