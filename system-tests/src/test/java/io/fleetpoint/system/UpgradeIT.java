package io.fleetpoint.system;

import static io.fleetpoint.system.Holds.LONG_ENOUGH_TO_WRITE;
import static io.fleetpoint.system.Holds.assertNoWorkSince;
import static io.fleetpoint.system.Holds.assertPausable;
import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Built;
import io.fleetpoint.system.harness.Child;
import io.fleetpoint.system.harness.Cluster;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Jdk;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Released;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The last release's agents, commands and data directories, with today's coordinator. */
@Tag("real-parts")
class UpgradeIT {
    @RegisterExtension
    static final Lab lab = new Lab();

    private static Coordinator coordinator;
    private static Rest rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = Coordinator.start(lab);
        rest = coordinator.rest();
    }

    @Test
    void aReleasedAgentIsHeldBesideANewOneAndDoesNotHearACancelAsARelease() throws Exception {
        Worker old = released("mixed-1").launch("enter", "hooks");
        Worker current = Worker.start(lab, coordinator, "mixed-2", "enter");
        assertPausable(rest, old.awaitJoined(), current);

        Hold hold = rest.pause(Rest.pauseOf("mixed"));
        Worker late = released("mixed-3").start("enter");
        rest.renew(hold.id());
        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, old, current, late);
        rest.delete("/v1/operations/" + hold.id()).expect(200);

        old.awaitWork();
        assertThat(old.outcomes()).containsExactly("RELEASED", "ABORTED");
        assertThat(rest.post("/v1/thread-dumps?selector=name%3Dmixed-1&format=text")
                        .expect(200)
                        .body())
                .contains("WorkerMain.main");
    }

    @Test
    void aReleasedAgentCannotProveItsExitSoPausesAreRefusedWithThatReasonUntilItIsForgotten() throws Exception {
        Worker old = released("retired-1").start("enter");

        old.process().terminate();
        old.process().exits(128 + 15);
        rest.awaitAgent("retired-1", "lost");
        Worker successor = Worker.start(lab, coordinator, "retired-2", "enter");

        assertThat(rest.post("/v1/pauses", Rest.pauseOf("retired")).problem(409))
                .contains("fleetpoint forget retired-1")
                .containsPattern("(?i)old|version");
        coordinator.cli("forget", "retired-1").exits(0);
        Hold hold = rest.pause(Rest.pauseOf("retired"));
        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, successor);
        rest.releaseIntact(hold.id());
    }

    @Test
    void theReleasedCommandPausesThroughTheNewCoordinator() throws Exception {
        Worker worker = Worker.start(lab, coordinator, "scripted-1", "enter");
        List<String> pause = List.of(
                "pause",
                "-l",
                "app=scripted",
                "--gate",
                "*",
                "--drain-timeout=1m",
                "--",
                "sh",
                "-c",
                "echo running; read line");

        Child caller = lab.start(
                "pause",
                Map.of("FLEETPOINT_COORDINATOR", coordinator.url()),
                Jdk.CURRENT.runJar(Released.CLI_JAR, pause));
        caller.awaitOutput("running\n");

        assertNoWorkSince(System.nanoTime(), LONG_ENOUGH_TO_WRITE, worker);
        caller.send("");
        assertThat(caller.exits(0).err()).contains("intact");
    }

    @Test
    void aHoldOutlastsARollingUpgradeOfThreeNodes() throws Exception {
        Cluster cluster = new Cluster(lab, 3);
        cluster.nodes().forEach(node -> node.from(Released.CLI_JAR));
        cluster.launch().nodes().forEach(Coordinator::awaitReady);
        Worker old = Worker.setUp(lab, cluster, "billing-1")
                .agent(Released.AGENT_JAR)
                .launch("enter");
        Worker current = Worker.launch(lab, cluster, "billing-2", "enter");
        old.awaitJoined();
        current.awaitJoined();
        String earlier = assertPausable(cluster.leader().rest(), old, current);
        Hold hold = cluster.leader().rest().pause(Rest.pauseOf("billing", Map.of("name", "upgrade")));

        // The leader goes second, so that each version leads a cluster that has the other in it.
        List<Coordinator> followers = cluster.except(cluster.leader());
        for (Coordinator node : List.of(followers.get(0), cluster.leader(), followers.get(1))) {
            node.process().terminate();
            node.process().exits(0).assertNoStackTrace();
            node.from(Built.CLI_JAR).launch().awaitReady();
            old.awaitJoined();
            current.awaitJoined();
            until(
                    "a renewal",
                    () -> node.rest().post("/v1/pauses/" + hold.id() + "/renew"),
                    answer -> answer.status() == 200);
        }

        Rest upgraded = cluster.leader().rest();
        assertNoWorkSince(hold.fromNanos(), LONG_ENOUGH_TO_WRITE, old, current);
        assertThat(Json.column(upgraded.releaseIntact("upgrade"), "agents", "name"))
                .containsExactlyInAnyOrder("billing-1", "billing-2");
        assertThat(Json.text(upgraded.receipt(earlier), "verdict")).isEqualTo("intact");
        assertPausable(upgraded, old, current);
        cluster.nodes().forEach(node -> node.process().assertNoStackTrace());
    }

    private static Worker.Setup released(String name) {
        return Worker.setUp(lab, coordinator, name).agent(Released.AGENT_JAR);
    }
}
