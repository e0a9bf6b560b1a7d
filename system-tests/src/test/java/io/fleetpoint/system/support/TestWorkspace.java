package io.fleetpoint.system.support;

import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.ChildProcess;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The processes and files of one test class; register it in a static field. What a test starts is killed
 * after that test, and what {@code @BeforeAll} starts, after the class. Everything that they print stays
 * under {@code target/labs}, and a failed test shows the end of it.
 */
public final class TestWorkspace implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private final Deque<Scope> scopes = new ArrayDeque<>();
    private int tests;

    private record Scope(Path directory, List<ChildProcess> children, List<Closeable> sockets) {}

    /** The running test's own directory, which is also its children's working directory. */
    public Path directory() {
        return scopes.element().directory();
    }

    public ChildProcess start(String name, List<String> command) throws IOException {
        return start(name, Map.of(), command);
    }

    public ChildProcess start(String name, Map<String, String> environment, List<String> command) throws IOException {
        List<ChildProcess> children = scopes.element().children();
        ChildProcess child = new ChildProcess((children.size() + 1) + "-" + name, directory(), environment, command);
        children.add(child);
        return child;
    }

    /** Starts {@code fleetpoint ARGUMENTS}. */
    public ChildProcess fleetpoint(Map<String, String> environment, List<String> arguments) throws IOException {
        return start(arguments.get(0), environment, Jdk.CURRENT.runJar(TestFiles.CLI_JAR, arguments));
    }

    public ChildProcess fleetpoint(String... arguments) throws IOException {
        return fleetpoint(Map.of(), List.of(arguments));
    }

    /** A URL that refuses connections. Its port stays bound, so that nothing else can come to listen there. */
    public String deadUrl() throws IOException {
        Socket socket = new Socket();
        scopes.element().sockets().add(socket);
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return Ports.url(socket.getLocalPort());
    }

    /** A proxy in front of the coordinator, which is closed with the test. */
    public LoadBalancer proxy(CoordinatorProcess coordinator) throws IOException {
        LoadBalancer proxy = new LoadBalancer(coordinator.port());
        scopes.element().sockets().add(proxy);
        return proxy;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        Path directory = TestFiles.LABS.resolve(context.getRequiredTestClass().getSimpleName());
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        open(directory);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        open(directory().resolve(++tests + "-" + context.getRequiredTestMethod().getName()));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        close(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        close(context);
    }

    private void open(Path directory) throws IOException {
        scopes.push(new Scope(Files.createDirectories(directory), new ArrayList<>(), new ArrayList<>()));
    }

    private void close(ExtensionContext context) throws IOException {
        if (context.getExecutionException().isPresent()) {
            scopes.forEach(scope -> scope.children().forEach(child -> System.err.print(child.tail())));
        }
        Scope scope = scopes.pop();
        scope.children().forEach(ChildProcess::kill);
        for (Closeable socket : scope.sockets()) {
            socket.close();
        }
    }
}
