package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.coordinator.NetworkLocation;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.NetworkNamespaces;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("real-parts")
class PartitionIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static final List<NetworkLocation> hosts = new ArrayList<>();
    private static NetworkNamespaces network;

    @BeforeAll
    static void makeHosts() throws IOException {
        network = new NetworkNamespaces();
        for (int i = 0; i < 3; i++) {
            hosts.add(network.addHost());
        }
    }

    @AfterAll
    static void removeHosts() throws IOException {
        network.close();
    }

    @ParameterizedTest(name = "agents and callers still reach it: {0}")
    @ValueSource(booleans = {true, false})
    void theLeaderIsCutOffInEveryStepOfAPause(boolean stillReached) throws Exception {
        network.heal();
        Path secret = Files.writeString(
                workspace.directory().resolve("secret"), UUID.randomUUID().toString());
        CoordinatorCluster cluster = new CoordinatorCluster(
                        workspace, hosts, "--insecure", "--cluster-secret-file", secret.toString())
                .launch();
        cluster.nodes().forEach(CoordinatorProcess::awaitReady);
        PausesInEveryStep pauses =
                new PausesInEveryStep((name, commands) -> Worker.launch(workspace, cluster, name, commands));
        CoordinatorProcess leader = cluster.leader();
        RestClient rest = cluster.except(leader).get(0).rest();
        HeldPause hold = pauses.reach(rest, Map.of());

        if (stillReached) {
            network.cutFromOtherHosts(leader.location());
            // It may not know yet that it is alone, but it cannot commit the end of a hold, so it must not resume one.
            assertThat(leader.rest()
                            .post("/v1/pauses/" + hold.id() + "/release")
                            .problem(503))
                    .contains("leader");
        } else {
            network.cutFromEverything(leader.location());
        }

        pauses.unanswered.forEach(request -> request.join().problem(503));
        RestClient next = cluster.leaderAmong(cluster.except(leader)).rest();
        until(
                "a renewal on the next leader",
                () -> next.post("/v1/pauses/" + hold.id() + "/renew").status() == 200);
        network.heal();
        until(
                "the old leader follows",
                () -> !cluster.leads(leader) && leader.rest().get("/readyz").status() == 200);
        pauses.assertOnlyTheHoldGoesOn(leader.rest(), hold);
        pauses.assertEveryWorkerCanBePausedAgain(leader.rest());
    }
}
