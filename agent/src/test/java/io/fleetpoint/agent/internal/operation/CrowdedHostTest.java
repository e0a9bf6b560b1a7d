package io.fleetpoint.agent.internal.operation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class CrowdedHostTest {
    @TempDir
    Path folder;

    /** On JDK 17, any of them that asked for all its frames at once would take 500 MB or more. */
    @Test
    void noWayOfTakingStacksNeedsMemoryForEveryFrame() throws Exception {
        Path output = folder.resolve("output");
        Process host = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx24m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CrowdedHost.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(host.waitFor(90, TimeUnit.SECONDS)).isTrue();
        } finally {
            host.destroyForcibly();
        }

        List<String> lines = Files.readAllLines(output);
        assertThat(lines).hasSize(6);
        assertThat(Long.parseLong(lines.get(5))).as("megabytes added").isLessThan(200);
        assertThat(lines.subList(0, 3)).allMatch(line -> line.contains(" SUCCEEDED"));
        assertThat(lines.get(3)).contains("it would print about", "take a thread-dump");
        assertThat(lines.get(4)).isEqualTo("straggler 64");
    }
}
