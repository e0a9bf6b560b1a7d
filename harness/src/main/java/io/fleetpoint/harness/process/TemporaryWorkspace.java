package io.fleetpoint.harness.process;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.util.FileSystemUtils;

/** A temporary directory and the processes that work in it. Closing it, or the JVM's exit, removes them all. */
public final class TemporaryWorkspace implements AutoCloseable {
    /** The root of the repository. */
    public static final Path CHECKOUT =
            Path.of(System.getProperty("checkout", ".")).toAbsolutePath().normalize();

    /** For a short life, the optimising compiler costs more than it saves. */
    public static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final Set<Integer> GIVEN_PORTS = ConcurrentHashMap.newKeySet();

    private final Path directory = Files.createTempDirectory("fleetpoint-lab");
    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
    private final AtomicInteger logs = new AtomicInteger();

    public TemporaryWorkspace() throws IOException {
        // PostgreSQL may run as another user.
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    public Path path(String name) {
        return directory.resolve(name);
    }

    public ChildProcess start(String name, Map<String, String> environment, List<String> command) throws IOException {
        return own(new ChildProcess(name, path(name + "-" + logs.incrementAndGet() + ".log"), environment, command));
    }

    /** Runs a command to its end, which must be a success, and returns what it printed. */
    public String run(Map<String, String> environment, List<String> command) throws IOException, InterruptedException {
        return start(Path.of(command.get(0)).getFileName().toString(), environment, command)
                .awaitSuccess();
    }

    /** Starts a main class from this JVM's class path. */
    public ChildProcess java(String name, List<String> options, String mainClass, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(javaCommand(), "-cp", System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(mainClass);
        command.addAll(List.of(arguments));
        return start(name, Map.of(), command);
    }

    /** Closes this with the lab, before whatever was started earlier. */
    public <T extends AutoCloseable> T own(T part) {
        started.push(part);
        return part;
    }

    static String javaCommand() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** From below the range that outgoing connections use, so that none takes it before its server binds. */
    public static int freePort() throws IOException {
        for (int attempt = 0; attempt < 1000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
            if (GIVEN_PORTS.add(port)) {
                try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                    return free.getLocalPort();
                } catch (BindException taken) {
                    // Another program has it.
                }
            }
        }
        throw new IOException("no port between 10000 and 20000 is free");
    }

    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.call()) {
            check(System.nanoTime() - deadline < 0, "gave up waiting until " + what);
            Thread.sleep(20);
        }
    }

    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    @Override
    public synchronized void close() {
        for (AutoCloseable part = started.poll(); part != null; part = started.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                System.err.println("could not stop " + part + ": " + e);
            }
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
