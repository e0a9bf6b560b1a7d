package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Pass;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuestTest extends GateFixture {
    @Test
    void aHeaderPassesAClosingGateButNeverASealedOne() throws Exception {
        startClosing("a", "upstream");
        Pass guest = onWorker(() -> a.enter("upstream"));
        assertThat(barrier.ownWorkLeft()).isTrue();
        barrier.seal();
        assertThat(barrier.empty()).isFalse();
        assertThat(a.tryEnter("upstream")).isEmpty();
        assertThat(a.tryEnter("*")).isEmpty();
        guest.close();
        assertThat(barrier.empty()).isTrue();
        assertThat(drainSignals).hasValue(1);
    }

    @Test
    void aHeaderForAnUnpausedGateWaitsAndCountsAsOwnWork() throws Exception {
        onWorker(() -> a.enter("other"));
        startClosing("a");
        assertThat(a.tryEnter("other")).isEmpty();
        assertThat(barrier.ownWorkLeft()).isFalse();
    }

    @Test
    void aGuestFoundInsideAndItsNestedWorkNeverYieldOrDelayQuiet() {
        Pass guest = a.enter("a");
        Pass early = b.enter();
        startClosing("a", "b");
        assertThat(barrier.ownWorkLeft()).isTrue();
        barrier.seal();
        Pass late = b.enter();
        guest.close();
        early.close();
        late.poll();
        assertThat(late.safeRegion(barrier::empty)).isFalse();
        assertThat(barrier.ownWorkLeft()).isTrue();
    }

    @Test
    void aHeaderOnAnUnpausedGateInvitesNestedWorkUntilTheSeal() {
        b.enter("a");
        startClosing("a");
        a.enter().close();
        a.enterAsync().join().close();
        barrier.seal();
        assertThat(a.tryEnter()).isEmpty();
        assertThat(barrier.empty()).isTrue();
    }

    @Test
    void aThreadForgetsAHeaderWithItsPass() {
        a.enter("a").close();
        startClosing("a");
        assertThat(a.tryEnter()).isEmpty();
    }

    @Test
    void theHeaderListsHeldGatesAndThoseOfCallers() {
        assertThat(barrier.passHeader()).isEmpty();
        Pass outer = a.enter("edge, front");
        b.enter();
        assertThat(barrier.passHeader()).contains("a,b,edge,front");
        assertThat(outer.fork().header()).contains("a,edge,front");
    }

    @Test
    void anyGateNameSurvivesTheWire() {
        String header = unbound(barrier.gate("jdbc:注文+1")).header().orElseThrow();
        assertThat(header).matches("[\\w%]+");
        startClosing("a", "jdbc:注文+1");
        assertThat(a.tryEnter(header)).isPresent();
    }

    @Test
    void aListTooLongToSendNamesEveryGate() {
        String full =
                IntStream.range(0, Header.MAX_NAMES).mapToObj(i -> "g" + i).collect(Collectors.joining(","));
        assertThat(a.enter(full).header()).contains("*");
        assertThat(Header.of("注".repeat(128)).and(Header.of("文".repeat(128))).encode())
                .isEqualTo("*");
        assertThat(Header.parse("a,".repeat(Header.MAX_CHARS) + "a")).isNull();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", ",", "a,", "%zz", "a%", "a b", "a%0D%0Ab"})
    void aMalformedHeaderIsNoHeaderButStillDeclaresCalls(String garbage) {
        startClosing("*");
        assertThat(barrier.acceptsCalls()).isFalse();
        assertThat(a.tryEnter(garbage)).isEmpty();
        assertThat(barrier.acceptsCalls()).isTrue();
    }
}
