package io.fleetpoint.system.support;

import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Directories;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.process.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The processes and files of one test class; register it in a static field. What a test starts is killed
 * after that test, and what {@code @BeforeAll} starts, after the class. Everything that they print stays
 * under {@code target/workspaces}, and a failed test shows the end of it.
 */
public final class TestWorkspace
        implements Workspace, BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private final Deque<Scope> scopes = new ArrayDeque<>();
    private int tests;

    private record Scope(Path directory, Deque<AutoCloseable> owned) {}

    /** The running test's own directory, which is also its children's working directory. */
    @Override
    public Path directory() {
        return scopes.element().directory();
    }

    @Override
    public <T extends AutoCloseable> T own(T part) {
        scopes.element().owned().push(part);
        return part;
    }

    /** A URL that refuses connections. Its port stays bound, so that nothing else can come to listen there. */
    public String deadUrl() throws IOException {
        Socket socket = own(new Socket());
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return Ports.url(socket.getLocalPort());
    }

    /** It stands in front of the coordinator, and is closed with the test. */
    public LoadBalancer loadBalancer(CoordinatorProcess coordinator) throws IOException {
        return own(new LoadBalancer(coordinator.port()));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
        CliClassArchive.ensureUpToDate();
        Path directory =
                TestFiles.WORKSPACES.resolve(context.getRequiredTestClass().getSimpleName());
        Directories.delete(directory);
        open(directory);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        open(directory().resolve(++tests + "-" + context.getRequiredTestMethod().getName()));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        close(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        close(context);
    }

    private void open(Path directory) throws IOException {
        scopes.push(new Scope(Files.createDirectories(directory), new ArrayDeque<>()));
    }

    private void close(ExtensionContext context) throws Exception {
        if (context.getExecutionException().isPresent()) {
            scopes.stream().flatMap(scope -> scope.owned().stream()).forEach(part -> {
                if (part instanceof ChildProcess child) {
                    System.err.print(child.tail());
                }
            });
        }
        for (AutoCloseable part : scopes.pop().owned()) {
            part.close();
        }
    }
}
