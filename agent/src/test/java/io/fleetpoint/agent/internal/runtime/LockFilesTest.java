package io.fleetpoint.agent.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Locks belong to processes, so a real one takes the lock. */
@Timeout(60)
class LockFilesTest {
    @TempDir
    Path shared;

    @TempDir
    Path temporary;

    @Test
    void aProcessIsProvedDeadOnlyOnceItIsEvenIfItHasReadItsOwnTemporaryFolder() throws Exception {
        Process holder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        shared.toString(),
                        temporary.toString())
                .start();
        LockFiles early = new LockFiles(List.of(shared, temporary), "witness");
        LockFiles witness = new LockFiles(List.of(shared, temporary), "witness");
        String secret;
        try {
            secret = holder.inputReader(StandardCharsets.UTF_8).readLine();
            assertThat(early.survey(this).freed()).isEmpty();
            early.release(this, false);
        } finally {
            holder.destroyForcibly().waitFor();
        }
        assertThat(witness.survey(this).freed()).containsExactly(secret);

        witness.discard(List.of(secret));
        witness.release(this, false);
        assertThat(List.of(shared, temporary))
                .allSatisfy(folder -> assertThat(folder).isEmptyDirectory());
    }

    static final class Holder {
        public static void main(String[] args) throws Exception {
            LockFiles files = new LockFiles(List.of(Path.of(args[0]), Path.of(args[1])), "holder");
            String secret = files.survey(files).own();
            try (Stream<Path> own = Files.list(Path.of(args[1]))) {
                Files.readString(own.findFirst().orElseThrow());
            }
            System.out.println(secret);
            System.in.read();
            files.release(files, false);
        }
    }
}
