package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Pass;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncomingCallTest extends GateFixture {
    @Test
    void aHeaderPassesAClosingGateButNeverASealedOne() throws Exception {
        startClosing("a", "upstream");
        Pass guest = onWorker(() -> a.enter("upstream"));
        assertThat(gateSet.isOwnWorkDrained()).isTrue();
        gateSet.seal();
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        assertThat(a.tryEnter("upstream")).isEmpty();
        assertThat(a.tryEnter("*")).isEmpty();
        guest.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(drainSignals).hasValue(1);
    }

    @Test
    void aHeaderForAnUnpausedGateWaitsAndCountsAsOwnWork() throws Exception {
        onWorker(() -> a.enter("other"));
        startClosing("a");
        assertThat(a.tryEnter("other")).isEmpty();
        assertThat(gateSet.isOwnWorkDrained()).isFalse();
    }

    @Test
    void anIncomingCallFoundInsideAndItsNestedWorkNeverYieldOrDelayQuiet() {
        Pass guest = a.enter("a");
        Pass early = b.enter();
        startClosing("a", "b");
        assertThat(gateSet.isOwnWorkDrained()).isTrue();
        gateSet.seal();
        Pass late = b.enter();
        guest.close();
        early.close();
        late.poll();
        assertThat(late.safeRegion(gateSet::isSealedAndEmpty)).isFalse();
        assertThat(gateSet.isOwnWorkDrained()).isTrue();
    }

    @Test
    void aHeaderOnAnUnpausedGateInvitesNestedWorkUntilTheSeal() {
        b.enter("a");
        startClosing("a");
        a.enter().close();
        a.enterAsync().join().close();
        gateSet.seal();
        assertThat(a.tryEnter()).isEmpty();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void aThreadForgetsAHeaderWithItsPass() {
        a.enter("a").close();
        startClosing("a");
        assertThat(a.tryEnter()).isEmpty();
    }

    @Test
    void theHeaderListsHeldGatesAndThoseOfCallers() {
        assertThat(gateSet.passHeader()).isEmpty();
        Pass outer = a.enter("edge, front");
        b.enter();
        assertThat(gateSet.passHeader()).contains("a,b,edge,front");
        assertThat(outer.fork().header()).contains("a,edge,front");
    }

    @Test
    void anyGateNameSurvivesTheWire() {
        String header = unbound(gateSet.gate("jdbc:注文+1")).header().orElseThrow();
        assertThat(header).matches("[\\w%]+");
        startClosing("a", "jdbc:注文+1");
        assertThat(a.tryEnter(header)).isPresent();
    }

    @Test
    void aListTooLongToSendNamesEveryGate() {
        String full =
                IntStream.range(0, PassHeader.MAX_NAMES).mapToObj(i -> "g" + i).collect(Collectors.joining(","));
        assertThat(a.enter(full).header()).contains("*");
        assertThat(PassHeader.of("注".repeat(128))
                        .and(PassHeader.of("文".repeat(128)))
                        .encode())
                .isEqualTo("*");
        assertThat(PassHeader.parse("a,".repeat(PassHeader.MAX_CHARS) + "a")).isNull();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", ",", "a,", "%zz", "a%", "a b", "a%0D%0Ab"})
    void aMalformedHeaderIsNoHeaderButStillDeclaresCalls(String garbage) {
        startClosing("*");
        assertThat(gateSet.acceptsCalls()).isFalse();
        assertThat(a.tryEnter(garbage)).isEmpty();
        assertThat(gateSet.acceptsCalls()).isTrue();
    }
}
