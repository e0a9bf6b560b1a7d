package io.fleetpoint.coordinator.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plays each file of docs/transcripts to the real core, and requires it to do what the file says. */
class TranscriptTest {
    static List<Path> transcripts() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("../docs/transcripts"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("transcripts")
    void theCoreDoesWhatItSays(Path file) throws IOException {
        List<String> written = Files.readAllLines(file);
        assertThat(String.join("\n", new Transcript().play(written))).isEqualTo(String.join("\n", written));
    }
}
