package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.process.Checkout;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.system.programs.WorkerMain;
import io.fleetpoint.system.support.CertificateAuthority;
import io.fleetpoint.system.support.TestWorkspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What TLS turns away. {@link ContainersIT} shows what it lets through. */
@Tag("real-parts")
class TlsIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CertificateAuthority authority;

    @BeforeAll
    static void issue() throws Exception {
        authority = new CertificateAuthority(workspace, "ours")
                .issue("node", "ip:127.0.0.1")
                .issue("other", "ip:127.0.0.3");
    }

    @Test
    void anAgentAndTheCommandLineCheckTheAuthorityAndTheHostName() throws Exception {
        int port = Ports.free();
        server("a", port, "node").awaitOutput("listening on https://");
        String url = "https://127.0.0.1:" + port;
        String misnamed = "https://localhost:" + port;
        Map<String, String> trusting = Map.of("FLEETPOINT_TLS_CA", authority.file("ca.crt"));

        assertThat(workspace.fleetpoint("agents", "--coordinator", url).exits(1).err())
                .contains("not trusted", "--tls-ca");
        assertThat(workspace
                        .fleetpoint(trusting, List.of("agents", "--coordinator", misnamed))
                        .exits(1)
                        .err())
                .contains("localhost")
                .containsIgnoringCase("name");
        worker(url, "").awaitOutput("PKIX");
        worker(misnamed, authority.file("ca.crt")).awaitOutput("matching localhost");
        worker(url, authority.file("ca.crt")).awaitOutput("joined");
        assertThat(workspace
                        .fleetpoint(trusting, List.of("thread-dump", "--coordinator", url))
                        .exits(0)
                        .out())
                .contains("1 of 1 agent answered");
        assertThat(workspace
                        .fleetpoint(
                                "server",
                                "--tls-cert",
                                authority.file("node.crt"),
                                "--tls-key",
                                authority.file("other.key"))
                        .exits(2)
                        .err())
                .contains("belongs to another certificate");
    }

    @Test
    void aRaftPortRefusesACertificateOfTheSameAuthorityThatIsNotAPeers() throws Exception {
        String a = "a=127.0.0.1:" + Ports.free();
        int port = Ports.free();
        server("a", Ports.free(), "node", "--peers", a + ",b=127.0.0.2:" + port).awaitOutput("listening on https://");

        ChildProcess stranger = server("b", Ports.free(), "other", "--peers", a + ",b=127.0.0.3:" + port);

        stranger.awaitOutput("as TLS fails");
    }

    private static ChildProcess server(String id, int port, String certificate, String... more) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "server",
                "--node-id",
                id,
                "--data-dir",
                id,
                "--listen",
                Ports.address(port),
                "--tls-cert",
                authority.file(certificate + ".crt"),
                "--tls-key",
                authority.file(certificate + ".key"),
                "--tls-ca",
                authority.file("ca.crt")));
        arguments.addAll(List.of(more));
        return workspace.fleetpoint(Map.of(), arguments);
    }

    private static ChildProcess worker(String url, String ca) throws IOException {
        return workspace.start(
                "worker",
                Map.of("FLEETPOINT_COORDINATOR", url, "FLEETPOINT_TLS_CA", ca, "FLEETPOINT_DEBUG", "true"),
                Jdk.CURRENT.runClass(WorkerMain.class, List.of(Checkout.AGENT_JAR), List.of(), List.of()));
    }
}
