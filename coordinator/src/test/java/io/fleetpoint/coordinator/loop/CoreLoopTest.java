package io.fleetpoint.coordinator.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CoreLoopTest {
    private final List<String> trace = new ArrayList<>();
    private CoreLoop loop;

    private static Event ask(long caller) {
        return new Event.Asked(caller, new Request.ListAgents(""));
    }

    @Test
    void anEventCausedByAnEffectWaitsUntilTheCoreHasReturned() {
        loop = new CoreLoop(
                null,
                List.of(),
                Duration.ZERO,
                effect -> {
                    long caller = ((Effect.Answer) effect).caller();
                    if (caller == 1) {
                        loop.tell(ask(2));
                    }
                    trace.add("answered " + caller);
                },
                bug -> trace.add("bug"));
        loop.tell(ask(1));

        assertThat(trace).containsExactly("answered 1", "answered 2");
    }

    @Test
    void afterABugTheCoreHearsNothingMore() {
        loop = new CoreLoop(
                null,
                List.of(),
                Duration.ZERO,
                effect -> {
                    trace.add("effect");
                    throw new IllegalStateException("bug");
                },
                bug -> trace.add(bug.getMessage()));
        loop.tell(ask(1));
        loop.tell(ask(2));

        assertThat(trace).containsExactly("effect", "bug");
    }
}
