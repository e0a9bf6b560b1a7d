package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.system.support.TestWorkspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DemoIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    @Test
    void theDemoRunsFromTheJarAloneAndCleansUp() throws Exception {
        Path folder = Files.createDirectory(workspace.directory().resolve("some folder"));
        Path temp = Files.createDirectory(workspace.directory().resolve("temp"));
        Path jar = Files.copy(Checkout.CLI_JAR, folder.resolve("copy.jar"));
        List<String> command = new ArrayList<>(Jdk.CURRENT.runJar(jar, List.of("demo")));
        command.add(1, "-Djava.io.tmpdir=" + temp);

        ChildProcess demo = workspace.start("demo", command);
        Set<ProcessHandle> started = new HashSet<>();
        until("the demo ends", () -> {
            started.addAll(demo.descendants());
            return !demo.isAlive();
        });

        demo.exits(0);
        assertThat(demo.output()).contains("intact").containsIgnoringCase("threads");
        assertThat(started).hasSizeGreaterThan(1).noneMatch(ProcessHandle::isAlive);
        assertThat(temp).isEmptyDirectory();
        assertThat(folder.toFile().list()).containsExactly("copy.jar");
        Files.delete(jar);
    }
}
