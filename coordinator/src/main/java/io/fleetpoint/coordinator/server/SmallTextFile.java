package io.fleetpoint.coordinator.server;

import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a config, token, secret or PEM file: UTF-8 text of at most 1 MiB. */
final class SmallTextFile {
    private static final int MAX_BYTES = 1 << 20;

    private SmallTextFile() {}

    /** {@code what} is the kind of file, for messages. */
    static String read(Path file, String what) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new IOException("it is larger than 1 MiB");
            }
            return Files.readString(file).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new StartupException(
                    "cannot read the " + what + " " + name(file) + ": " + FailureText.describe(e), e);
        }
    }

    static String name(Path file) {
        return Text.oneLine(file.toString());
    }
}
