package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.programs.GatedHelloWorld;
import io.fleetpoint.system.programs.HelloWorld;
import io.fleetpoint.system.programs.HostWithOwnLibraries;
import io.fleetpoint.system.support.TestFiles;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.WorkLog;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The agent never harms its host, on each of the JDKs that a subclass names. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HostChecks {
    /** Far below any wait for a coordinator that these hosts are set up with. */
    private static final Duration PROMPTLY = Duration.ofSeconds(5);

    private static final String JAVA_AGENT = "-javaagent:" + Checkout.AGENT_JAR;

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    CoordinatorProcess coordinator;
    private int hosts;

    abstract List<Jdk> jdks();

    @BeforeAll
    void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void helloWorldWithTheJavaAgentJoinsPrintsNothingExtraAndLeaves(Jdk jdk) throws Exception {
        String name = newName();
        ChildProcess host = withJavaAgent(jdk, HelloWorld.class, coordinator.url(), name);
        coordinator.rest().awaitAgent(name, "connected");

        assertGreetsAndExits(host);
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void helloWorldWithTheJavaAgentNeedsNoCoordinator(Jdk jdk) throws Exception {
        assertGreetsAndExits(withJavaAgent(jdk, HelloWorld.class, workspace.deadUrl(), newName()));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void helloWorldWithTheJavaAgentDoesNotWaitForACoordinatorThatNeverAnswers(Jdk jdk) throws Exception {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getAllByName(Ports.LOOPBACK)[0])) {
            mute.setSoTimeout((int) Await.LIMIT.toMillis());
            ChildProcess host = withJavaAgent(jdk, HelloWorld.class, Ports.url(mute.getLocalPort()), newName());
            try (Socket unused = mute.accept()) {
                assertGreetsAndExits(host);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void helloWorldWithAGateJoinsPrintsNothingExtraAndLeaves(Jdk jdk) throws Exception {
        String name = newName();
        ChildProcess host = withLibrary(jdk, coordinator.url(), name);
        coordinator.rest().awaitAgent(name, "connected");

        assertGreetsAndExits(host);
        until("it leaves the roster", () -> coordinator.rest().agent(name).isEmpty());
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void helloWorldWithAGateNeedsNoCoordinator(Jdk jdk) throws Exception {
        assertGreetsAndExits(withLibrary(jdk, workspace.deadUrl(), newName()));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void aHostKeepsItsOwnLogManagerAndProtobuf(Jdk jdk) throws Exception {
        String name = newName();
        // With the agent's jar ahead of the host's own, a class that was not relocated would win.
        ChildProcess host = withJavaAgent(
                jdk,
                HostWithOwnLibraries.class,
                coordinator.url(),
                name,
                Checkout.AGENT_JAR,
                TestFiles.OTHER_PROTOBUF_JAR);
        coordinator.rest().awaitAgent(name, "connected");
        assertThat(dump(name)).contains("HostWithOwnLibraries.main");

        host.send("");

        assertThat(host.exits(0).out().lines())
                .containsExactly(
                        "OwnLogManager",
                        "round trip",
                        TestFiles.OTHER_PROTOBUF_JAR.getFileName().toString());
        // The host's old protobuf draws a warning of its own from newer JDKs.
        assertThat(host.err()).doesNotContain("fleetpoint-agent.jar", "io.fleetpoint");
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void aHostWhoseCommonPoolWasBlockedFromTheStartCanBeDumpedAndPaused(Jdk jdk) throws Exception {
        Worker worker = Worker.launch(workspace, jdk, coordinator, newName(), "block-common-pool", "enter", "async")
                .awaitJoined();

        assertThat(dump(worker.name())).contains("hogTheCommonPool");

        assertPausesStop(worker, "async");
    }

    void assertPausesStop(Worker worker, String style) throws IOException {
        WorkLog workLog = worker.workLog(style);
        for (int round = 0; round < 10; round++) {
            WorkLog.awaitGrowth(List.of(workLog));
            HeldPause hold = coordinator.rest().pause(RestClient.pauseOf(worker.app()));
            coordinator.rest().renew(hold.id());
            workLog.assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
            coordinator.rest().releaseIntact(hold.id());
        }
        WorkLog.awaitGrowth(List.of(workLog));
        assertThat(worker.process().err()).isEmpty();
    }

    String newName() {
        return "host" + ++hosts + "-1";
    }

    private String dump(String name) {
        return coordinator
                .rest()
                .post("/v1/thread-dumps?format=jstack&selector=name%3D" + name)
                .expect(200)
                .body();
    }

    private static ChildProcess withJavaAgent(Jdk jdk, Class<?> main, String url, String name, Path... jars)
            throws IOException {
        Map<String, String> environment =
                Map.of("FLEETPOINT_COORDINATOR", url, "FLEETPOINT_NAME", name, "FLEETPOINT_JOIN_TIMEOUT", "15m");
        return workspace.start(name, environment, jdk.runClass(main, List.of(jars), List.of(JAVA_AGENT), List.of()));
    }

    private static ChildProcess withLibrary(Jdk jdk, String url, String name) throws IOException {
        List<String> command =
                jdk.runClass(GatedHelloWorld.class, List.of(Checkout.AGENT_JAR), List.of(), List.of(url, name));
        return workspace.start(name, Map.of("FLEETPOINT_JOIN_TIMEOUT", "200ms"), command);
    }

    private static void assertGreetsAndExits(ChildProcess host) throws Exception {
        host.awaitOutput("Hello, world\n");
        long toldNanos = System.nanoTime();
        host.send("");
        host.exits(0);

        assertThat(Duration.ofNanos(System.nanoTime() - toldNanos)).isLessThan(PROMPTLY);
        assertThat(host.output()).isEqualTo("Hello, world\n");
    }
}
