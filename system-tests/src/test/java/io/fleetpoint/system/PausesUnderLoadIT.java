package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.process.Ports;
import io.fleetpoint.harness.rest.HeldPause;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.system.support.TestWorkspace;
import io.fleetpoint.system.support.WorkLog;
import io.fleetpoint.system.support.Worker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PausesUnderLoadIT {
    private static final int PAUSES = 300;
    private static final long WATCH_MILLIS = 5;
    private static final List<String> STYLES = List.of("enter", "poll", "async", "call", "serve");

    @RegisterExtension
    static final TestWorkspace workspace = new TestWorkspace();

    @Test
    void noWorkLogChangesDuringHundredsOfHoldsAndEachChangesBetweenThem() throws Exception {
        CoordinatorProcess coordinator = CoordinatorProcess.start(workspace);
        RestClient rest = coordinator.rest();
        List<Worker> workers = ringOfCallers(coordinator, 3);
        List<WorkLog> workLogs = workers.stream()
                .flatMap(worker -> STYLES.stream().map(worker::workLog))
                .toList();

        for (int round = 1; round <= PAUSES; round++) {
            // The control: unpaused, the same work logs all change. It also finds any work left parked.
            WorkLog.awaitGrowth(workLogs);

            HeldPause hold = rest.pause(RestClient.pauseOf("bank"));
            List<Long> before = WorkLog.sizes(workLogs);
            Thread.sleep(WATCH_MILLIS);
            if (round % 10 == 0) {
                rest.renew(hold.id());
            }
            assertThat(WorkLog.sizes(workLogs))
                    .as("%s in pause %d", workLogs, round)
                    .isEqualTo(before);

            assertThat(hold.participants()).containsExactlyInAnyOrder("bank-1", "bank-2", "bank-3");
            rest.releaseIntact(hold.id());
        }

        WorkLog.awaitGrowth(workLogs);
        assertThat(rest.metric("fleetpoint_pauses_total", "verdict=\"intact\"")).isEqualTo(PAUSES);
        workers.forEach(worker -> assertThat(worker.process().err()).isEmpty());
        coordinator.process().assertNoStackTrace();
    }

    /** Each worker calls the next from inside its gate, so no order of closing drains them in one round. */
    private static List<Worker> ringOfCallers(CoordinatorProcess coordinator, int size) throws IOException {
        List<Worker> workers = new ArrayList<>();
        List<Integer> ports = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            ports.add(Ports.free());
            String serve = "serve " + ports.get(i);
            workers.add(
                    Worker.launch(workspace, coordinator, "bank-" + (i + 1), serve, "enter", "enter", "poll", "async"));
        }
        workers.forEach(Worker::awaitJoined);
        for (int i = 0; i < size; i++) {
            workers.get(i).tell("call " + ports.get((i + 1) % size));
        }
        return workers;
    }
}
