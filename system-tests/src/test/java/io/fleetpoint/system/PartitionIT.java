package io.fleetpoint.system;

import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Cluster;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Host;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Network;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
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
    static final Lab lab = new Lab();

    private static final List<Host> hosts = new ArrayList<>();
    private static Network network;

    @BeforeAll
    static void makeHosts() throws IOException {
        network = new Network();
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
                lab.directory().resolve("secret"), UUID.randomUUID().toString());
        Cluster cluster = new Cluster(lab, hosts, "--insecure", "--cluster-secret-file", secret.toString()).launch();
        cluster.nodes().forEach(Coordinator::awaitReady);
        EveryStep pauses = new EveryStep((name, commands) -> Worker.launch(lab, cluster, name, commands));
        Coordinator leader = cluster.leader();
        Rest rest = cluster.except(leader).get(0).rest();
        Hold hold = pauses.reach(rest, Map.of());

        if (stillReached) {
            network.cutFromOtherHosts(leader.host());
            // It may not know yet that it is alone, but it cannot commit the end of a hold, so it must not resume one.
            assertThat(leader.rest()
                            .post("/v1/pauses/" + hold.id() + "/release")
                            .problem(503))
                    .contains("leader");
        } else {
            network.cutFromEverything(leader.host());
        }

        pauses.unanswered.forEach(request -> request.join().problem(503));
        Rest next = cluster.leaderAmong(cluster.except(leader)).rest();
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
