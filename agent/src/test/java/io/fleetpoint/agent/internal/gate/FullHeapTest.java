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
    private final PassTable table = new PassTable(1);
    private final GateController controller = new GateController(table, new GateFixture() {});
    private final LocalGate gate = new LocalGate(
            "a",
            new PassLifecycle(table, controller, Runnable::run, new WaitingResources(WaitingCapacity.UNLIMITED)),
            () -> {},
            false);

    @Test
    void aWaiterThatCannotBeWokenDoesNotStrandThoseBehindIt() {
        controller.replace(new ClosedGates(List.of("a"), true));
        PassSlot slot = table.publish(null, gate, null);
        controller.stepOut(slot, slot.generation(), PassSlot.SUSPENDED);
        Arrival first = new Arrival(gate, slot, slot.generation(), Arrival.Kind.MAY_WAIT);
        first.wake = () -> {
            throw new OutOfMemoryError("pretended");
        };
        controller.arrive(first, () -> PassSlot.FREE);
        CompletableFuture<Pass> second = gate.enterAsync();
        assertThatCode(() -> controller.replace(null)).doesNotThrowAnyException();
        assertThat(second).isCompleted();
    }

    @Test
    void thoseAdmittedBeforeMemoryRanOutAreWoken() {
        controller.replace(new ClosedGates(List.of("a", "b"), true));
        CompletableFuture<Pass> first = gate.enterAsync();
        AtomicBoolean full = new AtomicBoolean();
        PassHeader costly = new PassHeader(new AbstractSet<>() {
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
                gate.lifecycle.enterAsync(new LocalGate("b", gate.lifecycle, () -> {}, false), costly);
        full.set(true);
        assertThatThrownBy(() -> controller.replace(new ClosedGates(List.of("b"), true)))
                .isInstanceOf(OutOfMemoryError.class);
        assertThat(first).isCompleted();
        controller.replace(null);
        assertThat(second).isCompleted();
    }
}
