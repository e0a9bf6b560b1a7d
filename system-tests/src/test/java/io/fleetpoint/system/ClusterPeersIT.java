package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.TestWorkspace;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Peers that are silent, late or somewhere else. Names come from a hosts file of the test's, and stay on loopback. */
@Tag("real-parts")
class ClusterPeersIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private record Named(ChildProcess process, RestClient rest) {
        void awaitReady() {
            process.awaitOutput("Fleetpoint is listening");
            until("the node is ready", () -> rest.get("/readyz").status() == 200);
        }
    }

    private static void resolve(String... lines) throws IOException {
        Path draft = Files.write(workspace.directory().resolve("hosts.new"), List.of(lines));
        Files.move(draft, workspace.directory().resolve("hosts"), StandardCopyOption.ATOMIC_MOVE);
    }

    private static Named launch(String id, String dataDirectory, int raftPort, int gridPort) throws IOException {
        int port = Ports.free();
        String peers = "a=a.test:PORT,b=b.test:PORT,c=c.test:PORT";
        Map<String, String> environment = Map.of(
                "JDK_JAVA_OPTIONS",
                "-Djdk.net.hosts.file=" + workspace.directory().resolve("hosts"),
                "FLEETPOINT_PEERS",
                peers.replace("PORT", Integer.toString(raftPort)),
                "FLEETPOINT_GRID_PEERS",
                peers.replace("PORT", Integer.toString(gridPort)),
                "FLEETPOINT_CLUSTER_SECRET",
                "sixteen characters or more");
        List<String> arguments = List.of(
                "server", "--insecure", "--node-id", id, "--listen", Ports.address(port), "--data-dir", dataDirectory);
        return new Named(workspace.fleetpoint(environment, arguments), new RestClient(Ports.url(port)));
    }

    @Test
    void aPeerIsFoundOnceItsNameResolvesAndAgainWhenItHasMoved() throws Exception {
        int raft = Ports.free();
        int grid = Ports.free();
        resolve("127.0.0.11 a.test", "127.0.0.12 b.test");
        Named a = launch("a", "a", raft, grid);
        Named b = launch("b", "b", raft, grid);
        a.process().awaitOutput("node c does not answer");
        resolve("127.0.0.11 a.test", "127.0.0.12 b.test", "127.0.0.13 c.test");
        Named c = launch("c", "c", raft, grid);
        List.of(a, b, c).forEach(Named::awaitReady);
        assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), raft).close())
                .isInstanceOf(ConnectException.class);

        // Like a machine that has vanished, a frozen process leaves its connections open.
        c.process().freeze();
        workspace.start("cp", List.of("cp", "-R", "c", "moved")).exits(0);
        resolve("127.0.0.11 a.test", "127.0.0.12 b.test", "127.0.0.14 c.test");
        Named moved = launch("c", "moved", raft, grid);
        moved.awaitReady();
        b.process().kill();
        until(
                "a and c elect a leader",
                () -> List.of("a", "c")
                        .contains(moved.rest()
                                .get("/v1/cluster")
                                .json()
                                .path("leader")
                                .asText()));
        moved.awaitReady();
        a.process().assertNoStackTrace();
    }

    @Test
    void aLeaderWithNobodyToHandOverToStillStops() throws Exception {
        CoordinatorCluster cluster = CoordinatorCluster.start(workspace, 3);
        cluster.nodes().forEach(CoordinatorProcess::awaitReady);
        CoordinatorProcess leader = cluster.leader();
        for (CoordinatorProcess follower : cluster.except(leader)) {
            follower.process().freeze();
        }

        leader.process().terminate();

        leader.process().exits(0).assertNoStackTrace();
    }

    @Test
    void aRaftPortInUseIsNamed() throws Exception {
        try (ServerSocket taken = new ServerSocket(Ports.free(), 1, InetAddress.getLoopbackAddress())) {
            String own = Ports.address(taken.getLocalPort());
            String peers = "a=" + own + ",b=127.0.0.12:" + Ports.free() + ",c=127.0.0.13:" + Ports.free();

            ChildProcess node =
                    workspace.fleetpoint("server", "--listen", Ports.address(0), "--node-id", "a", "--peers", peers);

            node.exits(1).assertNoStackTrace();
            assertThat(node.err()).contains("cannot listen on " + own, "in use");
        }
    }
}
