package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.coordinator.CoordinatorCluster;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator's routine work on a cluster, all of it under one hold. */
@Tag("real-parts")
class ClusterIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    @Test
    void aHoldOutlastsARestartOfEveryNodeAndTheLossOfADisk() throws Exception {
        CoordinatorCluster cluster = CoordinatorCluster.start(workspace, 3);
        Worker worker = Worker.start(workspace, cluster.node("a"), "billing-1", "enter");
        worker.awaitWork();
        HeldPause hold = cluster.leader().rest().pause(RestClient.pauseOf("billing"));

        List<CoordinatorProcess> followers = cluster.except(cluster.leader());
        List<ChildProcess> stopped = new ArrayList<>();
        for (CoordinatorProcess node : List.of(followers.get(0), cluster.leader(), followers.get(1))) {
            stopped.add(node.process());
            node.process().terminate();
            node.process().exits(0).assertNoStackTrace();
            node.launch().awaitReady();
            worker.awaitJoined();
            node.rest().renew(hold.id());
        }
        assertThat(stopped).anyMatch(process -> process.err().contains("Handed over before stopping"));

        CoordinatorProcess emptied = cluster.node("c");
        emptied.wipe();
        emptied.launch().process().awaitOutput("run 'fleetpoint cluster replace c'");
        assertThat(emptied.rest().get("/readyz").status()).isEqualTo(503);
        cluster.node("a").cli("cluster", "replace", "c").exits(0);
        emptied.awaitReady();
        // From here on there is no majority without the new disk.
        cluster.node("b").process().kill();
        cluster.leader();
        emptied.cli("cluster", "step-down").exits(0);
        worker.awaitJoined();

        cluster.leader().rest().renew(hold.id());
        worker.workLog("enter").assertNoWorkBetween(hold.fromNanos(), System.nanoTime());
        emptied.rest().releaseIntact(hold.id());
        worker.awaitWork();
        cluster.nodes().forEach(node -> node.process().assertNoStackTrace());
    }
}
