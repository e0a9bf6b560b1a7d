package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.Pass;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Memory runs out while waiting work is being let in. Work that was admitted and not told would wait for ever. */
class FullHeapTest {
    private final EntryTable table = new EntryTable(1);
    private final Admission admission = new Admission(table, new GateFixture() {});
    private final LocalGate gate = new LocalGate(
            "a", new Entrance(table, admission, Runnable::run, new WaitingRoom(Capacity.UNLIMITED)), () -> {}, false);

    @Test
    void aWaiterThatCannotBeWokenDoesNotStrandThoseBehindIt() {
        admission.replace(new Closure(List.of("a"), true));
        Entry entry = table.publish(null, gate, null);
        admission.stepOut(entry, entry.ticket(), Entry.SUSPENDED);
        Arrival first = new Arrival(gate, entry, entry.ticket(), Arrival.Kind.PATIENT);
        first.wake = () -> {
            throw new OutOfMemoryError("pretended");
        };
        admission.arrive(first, () -> Entry.FREE);
        CompletableFuture<Pass> second = gate.enterAsync();
        assertThatCode(() -> admission.replace(null)).doesNotThrowAnyException();
        assertThat(second).isCompleted();
    }

    @Test
    void thoseAdmittedBeforeMemoryRanOutAreWoken() {
        admission.replace(new Closure(List.of("a", "b"), true));
        CompletableFuture<Pass> first = gate.enterAsync();
        AtomicBoolean full = new AtomicBoolean();
        Header costly = new Header(new AbstractSet<>() {
            @Override
            public Iterator<String> iterator() {
                if (full.get()) {
                    throw new OutOfMemoryError("pretended");
                }
                return Collections.emptyIterator();
            }

            @Override
            public int size() {
                return 0;
            }
        });
        CompletableFuture<Pass> second =
                gate.entrance.enterAsync(new LocalGate("b", gate.entrance, () -> {}, false), costly);
        full.set(true);
        assertThatThrownBy(() -> admission.replace(new Closure(List.of("b"), true)))
                .isInstanceOf(OutOfMemoryError.class);
        assertThat(first).isCompleted();
        admission.replace(null);
        assertThat(second).isCompleted();
    }
}
