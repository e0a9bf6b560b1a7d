package io.fleetpoint.agent.internal.scratch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class SizeCappedWriterTest {
    @TempDir
    Path folder;

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aFileIsCutWhileItIsWrittenAndItsStartIsKept() throws IOException {
        ScratchFolder.ContentWriter writer = file -> {
            try (OutputStream out = Files.newOutputStream(file)) {
                out.write("start and more".getBytes(StandardCharsets.UTF_8));
                while (Files.size(file) > 5) {
                    LockSupport.parkNanos(1_000_000);
                }
                out.write("and the end".getBytes(StandardCharsets.UTF_8));
            }
        };

        FilePayload file = new ScratchFolder(folder).write("file", new SizeCappedWriter(writer, 5));

        assertThat(file.open()).hasContent("start");
        file.close();
    }
}
