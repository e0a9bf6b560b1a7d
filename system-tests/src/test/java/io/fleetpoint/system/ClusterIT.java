package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Cluster;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterIT {
    @RegisterExtension
    static final Lab LAB = new Lab();

    @Test
    void theOthersElectALeaderWhenTheFirstIsKilled() throws Exception {
        Cluster cluster = Cluster.start(LAB, 3);
        Coordinator first = cluster.leader();
        first.process().kill();
        assertThat(cluster.leader()).isNotSameAs(first);
    }
}
