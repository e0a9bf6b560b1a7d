package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starting a grid takes seconds, so one cluster goes through every case in turn. */
@Tag("real-parts")
class ResultsIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private final List<ServerSocket> taken = new ArrayList<>();

    /** Each result's path, with what its collector first answered. */
    private final Map<String, String> results = new LinkedHashMap<>();

    private CoordinatorCluster cluster;

    @Test
    void anyNodeServesAResultWhateverHappensToItsCollector() throws Exception {
        cluster = new CoordinatorCluster(workspace, 3);
        takeGridPorts();
        cluster.launch().nodes().forEach(CoordinatorProcess::awaitListening);
        CoordinatorProcess first = cluster.leader();
        Worker.start(workspace, first, "shop-1", "idle idler", "deadlock");

        // With no grid, pauses work and the other nodes read from the collector.
        cluster.nodes().forEach(node -> node.process().awaitOutput("The grid cannot start on"));
        String pause = first.rest().pause(RestClient.pauseOf("shop")).id();
        assertThat(Json.column(first.rest().releaseIntact(pause), "agents", "name"))
                .containsExactly("shop-1");
        remember(first, "/v1/operations/" + pause + "/result", "shop-1");
        dump(first);
        cluster.nodes().forEach(this::assertServesAll);

        freeGridPorts();
        cluster.nodes().forEach(node -> node.process().awaitOutput("The grid has 3 of 3 nodes"));
        CoordinatorProcess collector = cluster.leader();
        List<CoordinatorProcess> others = cluster.except(collector);
        collector.rest().awaitAgent("shop-1", "connected");
        for (CoordinatorProcess node : others) {
            until(
                    "the view arrives",
                    () -> node.rest().get("/v1/agents?stale=true").body().contains("shop-1"));
        }
        String last = dump(collector);
        collector.process().kill();
        others.forEach(this::assertServesAll);

        others.get(0).process().kill();
        assertServesAll(others.get(1));
        ChildProcess agents = others.get(1).cli("agents", "-l", "app=shop").exits(0);
        assertThat(agents.out()).contains("shop-1");
        assertThat(agents.err()).contains("no leader answers", "as of 20");
        cluster.nodes().forEach(node -> node.process().assertNoStackTrace());

        // A full restart loses the replicas, and leaves the collector's files.
        others.get(1).process().kill();
        takeGridPorts();
        others.get(0).launch();
        others.get(1).launch();
        CoordinatorProcess leader = cluster.leaderAmong(others);
        assertThat(leader.rest().get(last).problem(503)).contains("is only on node " + cluster.id(collector));
        collector.launch().awaitReady();
        others.forEach(node -> until(
                "the collector is in reach again", () -> node.rest().get(last).status() == 200));
        cluster.nodes().forEach(this::assertServesAll);
    }

    private String dump(CoordinatorProcess node) {
        RestResponse dump = node.rest().post("/v1/thread-dumps?format=jstack").expect(200);
        assertThat(dump.body()).contains("Found one Java-level deadlock");
        String path = dump.header("Location") + "/result?format=jstack";
        results.put(path, dump.body());
        return path;
    }

    private void remember(CoordinatorProcess node, String path, String part) {
        results.put(path, node.rest().get(path).expect(200).body());
        assertThat(results.get(path)).contains(part);
    }

    /** A node that has not yet applied an operation's end needs a leader, and says 503 until there is one. */
    private void assertServesAll(CoordinatorProcess node) {
        results.forEach((path, body) -> {
            RestResponse answer = until(
                    path + " is answered",
                    () -> node.rest().get(path),
                    got -> got.status() != 503 || got.body().contains("is only on node"));
            assertThat(answer.expect(200).body())
                    .as("%s from node %s", path, cluster.id(node))
                    .isEqualTo(body);
        });
    }

    private void takeGridPorts() throws IOException {
        for (int port : cluster.gridPorts()) {
            ServerSocket socket = new ServerSocket();
            taken.add(socket);
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        }
    }

    @AfterEach
    void freeGridPorts() throws IOException {
        for (ServerSocket socket : taken) {
            socket.close();
        }
    }
}
