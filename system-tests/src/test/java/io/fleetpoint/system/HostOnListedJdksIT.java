package io.fleetpoint.system;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.programs.WorkerMain;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Needs {@code -Dtest.jdks}, with at least one JDK that has virtual threads. */
@Tag("real-parts")
class HostOnListedJdksIT extends HostChecks {
    @Override
    List<Jdk> jdks() {
        return Jdk.listed();
    }

    @ParameterizedTest
    @MethodSource("jdksWithVirtualThreads")
    void virtualThreadsStopAtAGateAndLeaveTheirCarriersFree(Jdk jdk) throws Exception {
        Worker worker =
                Worker.launch(workspace, jdk, coordinator, newName(), "virtual").awaitJoined();
        assertPausesStop(worker, "virtual");

        HeldPause hold = coordinator.rest().pause(RestClient.pauseOf(worker.app()));
        // Had waiting pinned their carriers, only as many as there are cores could have reached the gate.
        coordinator.rest().awaitAgent(worker.name(), "has all its threads waiting", HostOnListedJdksIT::allWait);
        coordinator.rest().releaseIntact(hold.id());
    }

    private static boolean allWait(JsonNode agent) {
        return agent.at("/gates/0/waiting").asInt() == WorkerMain.VIRTUAL_THREADS;
    }

    List<Jdk> jdksWithVirtualThreads() throws IOException {
        List<Jdk> recent = new ArrayList<>();
        for (Jdk jdk : jdks()) {
            if (jdk.feature() >= 21) {
                recent.add(jdk);
            }
        }
        return recent;
    }
}
