package io.fleetpoint.system;

import static io.fleetpoint.system.Holds.assertNoWorkSince;
import static io.fleetpoint.system.harness.Patience.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.system.harness.Child;
import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Json;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Proxy;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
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
    static final Lab lab = new Lab();

    private static Coordinator coordinator;
    private static Rest rest;

    @BeforeAll
    static void startCoordinator() throws IOException {
        coordinator = Coordinator.start(lab);
        rest = coordinator.rest();
    }

    @Test
    void aWorkerWhoseLeaseRunsOutResumesNobodyElseUnderTheRunningCommand() throws Exception {
        Duration lease = Duration.ofSeconds(5);
        Proxy proxy = lab.proxy(coordinator);
        Worker steady = Worker.launch(lab, coordinator, "lapse-1", "enter", "hooks");
        Worker cutOff = Worker.setUp(lab, coordinator, "lapse-2").through(proxy).start("enter", "hooks");
        steady.awaitJoined();
        Child caller = coordinator.pause("lapse", "echo running; read line", "--lease=" + lease);
        caller.awaitOutput("running\n");
        long heldNanos = System.nanoTime();

        proxy.cut();
        cutOff.awaitWork();
        proxy.restore();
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
        Worker worker = Worker.start(lab, coordinator, "causes-1", "enter", "hooks");

        rest.releaseIntact(rest.pause(Rest.pauseOf("causes")).id());
        rest.delete("/v1/operations/" + rest.pause(Rest.pauseOf("causes")).id()).expect(200);
        rest.awaitEnd(rest.pause(Rest.pauseOf("causes", Map.of("drainTimeout", "2s", "lease", "1s")))
                .id());
        worker.tell("keep-pass");
        rest.post("/v1/pauses", Rest.pauseOf("causes", Map.of("drainTimeout", "300ms")))
                .problem(409);

        assertThat(until("four outcomes", worker::outcomes, heard -> heard.size() >= 4))
                .containsExactly("RELEASED", "CANCELLED", "EXPIRED", "ABORTED");
    }

    @Test
    void aFailedResumeHookIsExitStatus77AndHeadsTheReceipt() throws Exception {
        Worker worker = Worker.start(lab, coordinator, "pool-1", "enter", "failing-resume");

        Child caller = coordinator
                .pause("pool", "true", "--drain-timeout=1m", "--receipt=receipt.json")
                .exits(77);

        assertThat(caller.err()
                        .lines()
                        .filter(line -> line.contains("intact"))
                        .findFirst()
                        .orElseThrow())
                .contains("onResume", "pool-1");
        JsonNode receipt = Json.parse(Files.readString(lab.directory().resolve("receipt.json")));
        assertThat(Json.text(receipt, "verdict")).isEqualTo("intact");
        assertThat(receipt.required("resumeFailed").asBoolean()).isTrue();
        assertThat(receipt.toString()).contains("the old connections are still open");
        worker.awaitWork();

        Child release = coordinator
                .cli("release", rest.pause(Rest.pauseOf("pool")).id())
                .exits(77);
        assertThat(release.output().lines().findFirst().orElseThrow()).contains("onResume", "pool-1");
        coordinator.pause("pool", "exit 3", "--drain-timeout=1m").exits(3);
    }
}
