package io.fleetpoint.coordinator.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeaderTrackerTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final LeaderTracker leaders = cluster.leaders;
    private final List<String> ran = new ArrayList<>();

    @Test
    void aLeaderIsKnownOnlyWhileRaftAndTheLogAgree() {
        cluster.raftFollows("a");
        assertThat(leaders.leader()).isNull();
        cluster.logNames("a", "http://a");
        assertThat(leaders.leader().getUrl()).isEqualTo("http://a");
        cluster.raftFollows("c");
        assertThat(leaders.leader()).isNull();
    }

    @Test
    void thisNodeIsTheLeaderOnlyOnceItsCoreLeads() {
        cluster.elect("b", "http://b");
        assertThat(leaders.leader()).isNull();
        cluster.electThisNode();
        assertThat(leaders.leader().getId()).isEqualTo("b");
    }

    @Test
    void workWaitsForTwoSecondsAfterALeaderWasLastSeen() {
        cluster.elect("a", "http://a");
        cluster.tickAfter(60_000);
        cluster.raftFollows(null);
        Future<Void> waiting = leaders.nextTick();
        assertThat(waiting.isComplete()).isFalse();
        cluster.tickAfter(2000);
        assertThat(waiting.succeeded()).isTrue();
        assertThat(leaders.noLeader()).hasMessageContaining("no leader yet");
        cluster.tickAfter(1);
        assertThat(leaders.nextTick().cause()).hasMessageContaining("node b is not in touch with a majority (2 of 3)");
    }

    @Test
    void atMostTwentyThousandWait() {
        for (int i = 0; i < 20_000; i++) {
            assertThat(leaders.nextTick().isComplete()).isFalse();
        }
        assertThat(leaders.nextTick().failed()).isTrue();
        cluster.tickAfter(1);
        assertThat(leaders.nextTick().isComplete()).isFalse();
    }

    @Test
    void aNewTermRunsEachTaskOnceUnlessItWasCancelled() {
        cluster.elect("a", "http://a");
        leaders.onLeaderChange(() -> ran.add("kept"));
        leaders.onLeaderChange(() -> ran.add("cancelled")).run();
        cluster.tickAfter(1);
        assertThat(ran).isEmpty();
        for (int term = 0; term < 2; term++) {
            cluster.elect("a", "http://a");
            cluster.tickAfter(1);
        }
        assertThat(ran).containsExactly("kept");
    }

    @Test
    void aLeaderWithNoSuccessorIsGivenUpAfterAnElectionsTime() {
        cluster.elect("a", "http://a");
        leaders.onLeaderChange(() -> ran.add("gone"));
        cluster.raftFollows(null);
        cluster.tickAfter(2000);
        assertThat(ran).isEmpty();
        cluster.tickAfter(1);
        assertThat(ran).containsExactly("gone");
    }
}
