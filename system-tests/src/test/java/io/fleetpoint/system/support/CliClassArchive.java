package io.fleetpoint.system.support;

import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ClassArchive;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.harness.process.Workspace;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the {@link ClassArchive} of the command's jar, once for each build. The tests start that jar hundreds of times. */
final class CliClassArchive {
    private static final ClassArchive ARCHIVE = new ClassArchive(Checkout.CLI_JAR);

    private CliClassArchive() {}

    /** Other test JVMs wait while one of them makes it. */
    static synchronized void ensureUpToDate() throws IOException, InterruptedException {
        Path lock = Path.of(ARCHIVE.file() + ".lock");
        try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            channel.lock();
            if (!ARCHIVE.isUpToDate()) {
                try (TemporaryWorkspace workspace = new TemporaryWorkspace()) {
                    dump(workspace, classesOfAServerAndAClient(workspace));
                }
            }
        }
    }

    private static Set<String> classesOfAServerAndAClient(Workspace workspace)
            throws IOException, InterruptedException {
        Path serverClasses = workspace.path("server.classes");
        Path clientClasses = workspace.path("client.classes");
        CoordinatorProcess server = new CoordinatorCluster(workspace, 1).nodes().get(0);
        server.withJvmOptions(listingClasses(serverClasses).toArray(String[]::new))
                .launch()
                .awaitReady();
        List<String> listAgents = List.of("agents", "--coordinator", server.url());
        workspace.run(Map.of(), Jdk.CURRENT.runJar(ARCHIVE.jar(), listingClasses(clientClasses), listAgents));
        server.process().kill();

        Set<String> classes = new LinkedHashSet<>();
        for (Path list : List.of(serverClasses, clientClasses)) {
            String text = Files.readString(list);
            // The kill may have cut the last line short. Newer JDKs number the lines, and the two lists' numbers clash.
            text.substring(0, text.lastIndexOf('\n'))
                    .lines()
                    .filter(line -> !line.contains(" source: "))
                    .forEach(line -> classes.add(line.replaceFirst(" id: .*", "")));
        }
        return classes;
    }

    private static List<String> listingClasses(Path list) {
        return Stream.concat(Jdk.SMALL_JVM.stream(), Stream.of("-XX:DumpLoadedClassList=" + list))
                .toList();
    }

    private static void dump(Workspace workspace, Set<String> classes) throws IOException, InterruptedException {
        Path list = Files.write(workspace.path("all.classes"), classes);
        Path unfinished = Path.of(ARCHIVE.file() + ".part");
        workspace.run(
                Map.of(),
                List.of(
                        Jdk.CURRENT.tool("java"),
                        "-Xshare:dump",
                        "-XX:+UseSerialGC",
                        "-XX:SharedClassListFile=" + list,
                        "-XX:SharedArchiveFile=" + unfinished,
                        "-cp",
                        ARCHIVE.jar().toString()));
        Files.move(unfinished, ARCHIVE.file(), StandardCopyOption.ATOMIC_MOVE);
    }
}
