package io.fleetpoint.coordinator.console;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** Reads the console's files from the jar. It blocks. */
public final class ConsoleFiles {
    private ConsoleFiles() {}

    public static Optional<String> find(String name) {
        if (!name.matches("[a-z-]{1,40}\\.(js|css|html|svg)")) {
            return Optional.empty();
        }
        try (InputStream in = ConsoleFiles.class.getResourceAsStream(name)) {
            // A browser changes line ends before it checks a script's hash.
            return in == null
                    ? Optional.empty()
                    : Optional.of(new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String text(String name) {
        return find(name).orElseThrow();
    }
}
