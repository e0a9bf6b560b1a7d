package io.fleetpoint.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.system.harness.Coordinator;
import io.fleetpoint.system.harness.Hold;
import io.fleetpoint.system.harness.Lab;
import io.fleetpoint.system.harness.Ledger;
import io.fleetpoint.system.harness.Ports;
import io.fleetpoint.system.harness.Rest;
import io.fleetpoint.system.harness.Worker;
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
    static final Lab lab = new Lab();

    @Test
    void noLedgerChangesDuringHundredsOfHoldsAndEachChangesBetweenThem() throws Exception {
        Coordinator coordinator = Coordinator.start(lab);
        Rest rest = coordinator.rest();
        List<Worker> workers = ringOfCallers(coordinator, 3);
        List<Ledger> ledgers = workers.stream()
                .flatMap(worker -> STYLES.stream().map(worker::ledger))
                .toList();

        for (int round = 1; round <= PAUSES; round++) {
            // The control: unpaused, the same ledgers all change. It also finds any work left parked.
            Ledger.awaitGrowth(ledgers);

            Hold hold = rest.pause(Rest.pauseOf("bank"));
            List<Long> before = Ledger.sizes(ledgers);
            Thread.sleep(WATCH_MILLIS);
            if (round % 10 == 0) {
                rest.renew(hold.id());
            }
            assertThat(Ledger.sizes(ledgers))
                    .as("%s in pause %d", ledgers, round)
                    .isEqualTo(before);

            assertThat(hold.participants()).containsExactlyInAnyOrder("bank-1", "bank-2", "bank-3");
            rest.releaseIntact(hold.id());
        }

        Ledger.awaitGrowth(ledgers);
        assertThat(rest.metric("fleetpoint_pauses_total", "verdict=\"intact\"")).isEqualTo(PAUSES);
        workers.forEach(worker -> assertThat(worker.process().err()).isEmpty());
        coordinator.process().assertNoStackTrace();
    }

    /** Each worker calls the next from inside its gate, so no order of closing drains them in one round. */
    private static List<Worker> ringOfCallers(Coordinator coordinator, int size) throws IOException {
        List<Worker> workers = new ArrayList<>();
        List<Integer> ports = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            ports.add(Ports.free());
            String serve = "serve " + ports.get(i);
            workers.add(Worker.launch(lab, coordinator, "bank-" + (i + 1), serve, "enter", "enter", "poll", "async"));
        }
        workers.forEach(Worker::awaitJoined);
        for (int i = 0; i < size; i++) {
            workers.get(i).tell("call " + ports.get((i + 1) % size));
        }
        return workers;
    }
}
