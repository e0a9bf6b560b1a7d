package io.fleetpoint.system;

import static io.fleetpoint.harness.Await.until;
import static io.fleetpoint.system.PauseAssertions.assertNoWorkSince;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.ChildProcess;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.LoadBalancer;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What goes wrong in a hold is told truly, to the caller and to the hooks, and spreads no further. */
@Tag("real-parts")
class SpoiledHoldsIT {
    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    private static CoordinatorProcess coordinator;
    private static RestClient rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = CoordinatorProcess.start(workspace);
        rest = coordinator.rest();
    }

    @Test
    void aWorkerWhoseLeaseRunsOutResumesNobodyElseUnderTheRunningCommand() throws Exception {
        Duration lease = Duration.ofSeconds(5);
        LoadBalancer balancer = workspace.loadBalancer(coordinator);
        Worker steady = Worker.launch(workspace, coordinator, "lapse-1", "enter", "hooks");
        Worker cutOff = Worker.setUp(workspace, coordinator, "lapse-2")
                .through(balancer)
                .start("enter", "hooks");
        steady.awaitJoined();
        ChildProcess caller = coordinator.pause("lapse", "echo running; read line", "--lease=" + lease);
        caller.awaitOutput("running\n");
        long heldNanos = System.nanoTime();

        balancer.cut();
        cutOff.awaitWork();
        balancer.restore();
        cutOff.awaitJoined();

        // For longer than a lease, which shows that the caller goes on renewing a hold that it knows is broken.
        assertNoWorkSince(heldNanos, lease.plusSeconds(2), steady);
        assertThat(steady.outcomes()).isEmpty();
        assertThat(cutOff.outcomes()).containsExactly("EXPIRED");
        caller.send("");
        assertThat(caller.exits(76).err()).contains("broken", "lapse-2");
        steady.awaitWork();
    }

    @Test
    void hooksHearWhyEachPauseEnded() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "causes-1", "enter", "hooks");

        rest.releaseIntact(rest.pause(RestClient.pauseOf("causes")).id());
        rest.delete("/v1/operations/" + rest.pause(RestClient.pauseOf("causes")).id())
                .expect(200);
        rest.awaitEnd(rest.pause(RestClient.pauseOf("causes", Map.of("drainTimeout", "2s", "lease", "1s")))
                .id());
        worker.tell("keep-pass");
        rest.post("/v1/pauses", RestClient.pauseOf("causes", Map.of("drainTimeout", "300ms")))
                .problem(409);

        assertThat(until("four outcomes", worker::outcomes, heard -> heard.size() >= 4))
                .containsExactly("RELEASED", "CANCELLED", "EXPIRED", "ABORTED");
    }

    @Test
    void aFailedResumeHookIsExitStatus77AndHeadsTheReceipt() throws Exception {
        Worker worker = Worker.start(workspace, coordinator, "pool-1", "enter", "failing-resume");

        ChildProcess caller = coordinator
                .pause("pool", "true", "--drain-timeout=1m", "--receipt=receipt.json")
                .exits(77);

        assertThat(caller.err()
                        .lines()
                        .filter(line -> line.contains("intact"))
                        .findFirst()
                        .orElseThrow())
                .contains("onResume", "pool-1");
        JsonNode receipt = Json.parse(Files.readString(workspace.directory().resolve("receipt.json")));
        assertThat(Json.text(receipt, "verdict")).isEqualTo("intact");
        assertThat(receipt.required("resumeFailed").asBoolean()).isTrue();
        assertThat(receipt.toString()).contains("the old connections are still open");
        worker.awaitWork();

        ChildProcess release = coordinator
                .cli("release", rest.pause(RestClient.pauseOf("pool")).id())
                .exits(77);
        assertThat(release.output().lines().findFirst().orElseThrow()).contains("onResume", "pool-1");
        coordinator.pause("pool", "exit 3", "--drain-timeout=1m").exits(3);
    }
}
