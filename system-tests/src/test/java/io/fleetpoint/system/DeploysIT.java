package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static io.fleetpoint.system.PauseAssertions.assertPausable;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.LoadBalancer;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Workers that really end need no operator, and one command settles those that cannot be heard. */
@Tag("real-parts")
class DeploysIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
    }

    enum Exit {
        SIGTERM,
        SIGTERM_WITH_A_SLOW_SHUTDOWN_HOOK,
        SIGTERM_WITH_A_PASS_OPEN,
        SYSTEM_EXIT
    }

    /** The successor joins first, so that it cannot be what proves the other's end. */
    @ParameterizedTest
    @EnumSource
    void aRollingDeployNeedsNoOperator(Exit exit) throws Exception {
        String app = "rolling-" + exit;
        Worker old = Worker.launch(workspace, coordinator, app + "-1", "enter");
        Worker successor = Worker.start(workspace, coordinator, app + "-2", "enter");
        old.awaitJoined();

        switch (exit) {
            case SIGTERM -> old.process().terminate();
            case SIGTERM_WITH_A_SLOW_SHUTDOWN_HOOK -> {
                old.tell("slow-shutdown");
                old.process().terminate();
                old.process().awaitOutput("shutdown has begun");
                assertPausable(rest, old, successor);
                old.process().send("proceed");
            }
            case SIGTERM_WITH_A_PASS_OPEN -> {
                old.tell("keep-pass");
                old.process().terminate();
            }
            case SYSTEM_EXIT -> old.process().send("exit");
        }

        old.process().exits(exit == Exit.SYSTEM_EXIT ? 0 : 128 + 15).assertNoStackTrace();
        rest.awaitRoster(app, successor.name() + " connected");
        assertPausable(rest, successor);
    }

    @ParameterizedTest(name = "same name: {0}, same temporary directory: {1}")
    @CsvSource({"true,true", "false,true", "false,false"})
    void aKillAndARestartOnTheSameHostNeedNoOperator(boolean sameName, boolean sameDirectory) throws Exception {
        String app = "killed-" + sameName + "-" + sameDirectory;
        Worker victim = Worker.setUp(workspace, coordinator, app + "-1")
                .option(temporaryDirectory("first"))
                .start("enter");
        victim.process().kill();
        rest.awaitAgent(victim.name(), "lost");

        Worker restarted = Worker.setUp(workspace, coordinator, app + "-2")
                .calling(sameName ? victim.name() : app + "-2")
                .option(temporaryDirectory(sameDirectory ? "first" : "second"))
                .start("enter");

        until("the killed worker has left the roster", () -> rest.roster(app), roster -> roster.size() == 1);
        assertPausable(rest, restarted);
    }

    @Test
    void aWorkerThatIsOnlyStoppedIsNotTakenForDeadByItsSuccessor() throws Exception {
        Worker stopped = Worker.start(workspace, coordinator, "stopped-1", "enter");
        stopped.process().freeze();
        rest.awaitAgent("stopped-1", "lost");

        Worker successor = Worker.setUp(workspace, coordinator, "stopped-2")
                .calling("stopped-1")
                .start("enter");

        assertThat(rest.post("/v1/pauses", RestClient.pauseOf("stopped")).problem(409))
                .contains("stopped-1", "lost");
        stopped.process().thaw();
        rest.awaitRoster("stopped", "stopped-1 connected", "stopped-1 connected");
        assertPausable(rest, stopped, successor);
    }

    @Test
    void theCommandInARefusalForgetsItsLostWorkersAndASelectorForgetsOnlyLostOnesThatMatch() throws Exception {
        LoadBalancer balancer = workspace.loadBalancer(coordinator);
        List<Worker> workers = new ArrayList<>(List.of(
                Worker.launch(workspace, coordinator, "east-0"), Worker.launch(workspace, coordinator, "west-0")));
        for (String name : List.of("east-1", "east-2", "west-1", "west-2")) {
            workers.add(
                    Worker.setUp(workspace, coordinator, name).through(balancer).launch());
        }
        workers.forEach(Worker::awaitJoined);
        balancer.cut();
        rest.awaitRoster("east", "east-0 connected", "east-1 lost", "east-2 lost");
        rest.awaitRoster("west", "west-0 connected", "west-1 lost", "west-2 lost");

        for (String app : List.of("east", "west")) {
            // A refusal leaves out a worker that may still be redialling.
            until(
                    "the refusal names both",
                    () -> rest.post("/v1/pauses", RestClient.pauseOf(app)).problem(409),
                    refusal -> refusal.matches(".*: fleetpoint forget %1$s-[12] %1$s-[12]".formatted(app)));
        }
        assertThat(coordinator.cli("forget", "-l", "app=east").exits(0).out()).contains("east-1", "east-2");
        assertThat(rest.roster("east")).containsExactly("east-0 connected");
        assertThat(rest.roster("west")).hasSize(3);
        coordinator.cli("forget", "west-1", "west-2").exits(0);

        for (String app : List.of("east", "west")) {
            JsonNode receipt =
                    rest.releaseIntact(rest.pause(RestClient.pauseOf(app)).id());
            assertThat(Json.column(receipt, "agents", "name")).containsExactly(app + "-0");
            assertThat(Json.column(receipt, "ignored", "name")).containsExactlyInAnyOrder(app + "-1", app + "-2");
        }
    }

    private static String temporaryDirectory(String name) throws IOException {
        return "-Djava.io.tmpdir="
                + Files.createDirectories(workspace.directory().resolve(name));
    }
}
