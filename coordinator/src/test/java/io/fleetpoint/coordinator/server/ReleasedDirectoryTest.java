package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code format-1.zip} is the data directory of a 0.1.0 server that was killed after some pauses, dumps and a gc on two
 * workers. It has a snapshot and records after it. {@code answers.json} in it holds what that server said, by path.
 */
class ReleasedDirectoryTest {
    @TempDir
    Path directory;

    @BeforeEach
    void unpack() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("format-1.zip"))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }

    /** Today's answer may have more fields. */
    private static void assertHasAllOf(JsonNode old, JsonNode now, String location) {
        if (old.isObject()) {
            old.properties()
                    .forEach(field -> assertHasAllOf(
                            field.getValue(), now.path(field.getKey()), location + "/" + field.getKey()));
        } else if (old.isArray()) {
            assertThat(now.size()).as(location).isEqualTo(old.size());
            for (int i = 0; i < old.size(); i++) {
                assertHasAllOf(old.get(i), now.get(i), location + "/" + i);
            }
        } else {
            assertThat(now).as(location).isEqualTo(old);
        }
    }

    @Test
    void itOpensWholeAndIsStampedSoThatTheOlderServerKeepsOut() throws IOException {
        JsonNode answers =
                new ObjectMapper().readTree(directory.resolve("answers.json").toFile());
        assertThat(answers.size()).isEqualTo(16);
        assertThat(directory.resolve("format-version")).hasContent("1");

        try (TestServer server = new TestServer(directory)) {
            answers.properties()
                    .forEach(asked -> assertHasAllOf(
                            asked.getValue(),
                            server.get(asked.getKey()).expect(200).json(),
                            asked.getKey()));
            assertThat(server.get("/v1/agents").json().get("agents"))
                    .map(agent -> agent.get("name").asText() + " "
                            + agent.at("/labels/app").asText())
                    .containsExactlyInAnyOrder("billing-1 billing", "billing-2 billing");
        }
        assertThat(directory.resolve("format-version")).hasContent("2");
    }

    @Test
    void aStartThatIsRefusedLeavesItToTheOlderServer() {
        Settings other = Settings.load(
                Map.of("data-dir", directory.toString(), "node-id", "other", "listen", "127.0.0.1:0"), Map.of());

        assertThatThrownBy(() -> new TestServer(other)).hasMessageContaining("belongs to node 'local'");
        assertThat(directory.resolve("format-version")).hasContent("1");
    }
}
