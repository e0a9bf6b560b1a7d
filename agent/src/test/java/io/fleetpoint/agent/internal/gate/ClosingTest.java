package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.link.GateState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClosingTest extends GateFixture {
    @Test
    void oneCountCoversAllPausedGates() {
        Pass first = a.enter();
        Pass second = unbound(b);
        seal("a", "b");
        first.close();
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        assertThat(drainSignals).hasValue(0);
        second.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(drainSignals).hasValue(1);
    }

    @Test
    void aThreadWithACountedPassEntersAgainUntilItHasNone() throws Exception {
        Pass outer = a.enter();
        seal("a", "b");
        assertThat(entersOnWorker(b)).isFalse();
        Pass inner = b.enter();
        outer.close();
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        inner.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(a.tryEnter()).isEmpty();
    }

    @Test
    void aPassOnAnUnpausedGateOrOfAnotherAgentGivesNoPrivilege() {
        b.enter();
        LocalGateSet.inert().gate("a").enter();
        seal("a");
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(a.tryEnter()).isEmpty();
        assertThat(b.tryEnter()).isPresent();
    }

    @Test
    void aGateMadeDuringAPauseThatNamesItStartsClosed() {
        seal("late");
        assertThat(gateSet.gate("late").tryEnter()).isEmpty();
        assertThat(gateSet.gate("other").tryEnter()).isPresent();
        gateSet.open();
        assertThat(gateSet.gate("late").tryEnter()).isPresent();
    }

    @Test
    void gatesThatStartSealedGoToAPauseWithoutOpening() {
        LocalGateSet joining = new LocalGateSet(this, Runnable::run, true);
        CompletableFuture<Pass> held = joining.gate("a").enterAsync("a");
        CompletableFuture<Pass> free = joining.gate("b").enterAsync();
        assertThat(free).isNotDone();
        joining.close(List.of("a"), true);
        assertThat(held).isNotDone();
        assertThat(free).isCompleted();
        assertThat(joining.waited()).isEqualTo(1);
        assertThat(joining.everAdmitted(List.of("a"))).isFalse();
        assertThat(joining.everAdmitted(List.of("*"))).isTrue();
    }

    @Test
    void aWaitingThreadIsLetInWhenANewPauseCountsItsOtherPass() throws Exception {
        seal("a");
        Future<?> nested = worker.submit(() -> {
            try (Pass outer = b.enter()) {
                a.enter().close();
            }
        });
        awaitWaiting(a, 1);
        seal("a", "b");
        result(nested);
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void aNewPauseForgetsPassesOnGatesThatItDoesNotName() {
        Pass pass = a.enter();
        seal("a");
        seal("b");
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThat(b.tryEnter()).isEmpty();
        pass.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void backToBackPausesCannotStarveAWaiter() throws Exception {
        seal("a");
        Future<Pass> waiter = worker.submit(() -> a.enter());
        awaitWaiting(a, 1);
        gateSet.open();
        seal("a");
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        result(waiter).close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void closingAPassTwiceDoesNotCloseItsSuccessor() {
        Pass first = a.enter();
        first.close();
        a.enter();
        first.close();
        seal("a");
        first.close();
        assertThat(gateSet.isSealedAndEmpty()).isFalse();
        assertThat(state(a).getInside()).isEqualTo(1);
    }

    @Test
    void anEmptyTryEnterIsNoRefusal() {
        seal("a");
        assertThat(a.tryEnter()).isEmpty();
        assertThat(gateSet.refused()).isZero();
        assertThat(state(a).getRefusedTotal()).isZero();
    }

    @Test
    void workPastTheWaitingLimitIsRefusedAndCounted() {
        a.waitingLimit(1);
        seal("a");
        CompletableFuture<Pass> waiting = a.enterAsync();
        assertThatThrownBy(a::enter)
                .isInstanceOf(GateClosedException.class)
                .hasMessage("gate a is closed: it is paused, and its limit on waiting work is reached");
        assertThat(a.enterAsync()).isCompletedExceptionally();
        gateSet.open();
        assertThat(waiting).isCompleted();
        assertThat(gateSet.waited()).isEqualTo(1);
        assertThat(gateSet.refused()).isEqualTo(2);
        seal("a");
        assertThat(gateSet.refused()).isZero();
        assertThat(state(a).getRefusedTotal()).isEqualTo(2);
    }

    @Test
    void anInterruptedWaiterIsRefusedAndStaysInterrupted() {
        seal("a");
        Thread.currentThread().interrupt();
        assertThatThrownBy(a::enter).isInstanceOf(GateClosedException.class).hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        gateSet.open();
        assertThat(gateSet.isIdle()).isTrue();
    }

    @Test
    void aCancelledFutureGivesUpItsPlace() {
        seal("a");
        a.enterAsync().cancel(false);
        assertThat(state(a).getWaiting()).isZero();
        gateSet.open();
        assertThat(gateSet.isIdle()).isTrue();
    }

    @Test
    void aFutureCancelledAfterItsAdmissionLeaksNoPass() {
        List<Runnable> tasks = new ArrayList<>();
        LocalGateSet gates = new LocalGateSet(this, tasks::add, true);
        CompletableFuture<Pass> future = gates.gate("a").enterAsync();
        gates.open();
        assertThat(future.cancel(false)).isTrue();
        assertThat(gates.isIdle()).isFalse();
        tasks.forEach(Runnable::run);
        assertThat(gates.isIdle()).isTrue();
    }

    @Test
    void anExecutorThatRejectsFailsTheFutureAndLeaksNoPass() {
        worker.shutdown();
        LocalGateSet gates = new LocalGateSet(this, worker, true);
        CompletableFuture<Pass> future = gates.gate("a").enterAsync();
        gates.open();
        assertThat(future).isCompletedExceptionally();
        assertThat(gates.isIdle()).isTrue();
    }

    @Test
    void refusingAllLetsWorkInsideFinishAndNothingElseStart() throws Exception {
        Pass outer = a.enter();
        gateSet.refuseAllForGood();
        assertThat(entersOnWorker(a)).isFalse();
        outer.poll();
        b.enter().close();
        assertThat(gateSet.isIdle()).isFalse();
        outer.close();
        assertThat(gateSet.isIdle()).isTrue();
        assertThatThrownBy(gateSet.gate("new")::enter).hasMessageContaining("for good");
    }

    @Test
    void refusingAllLetsNoNestedWorkIntoASealedGate() {
        b.enter();
        seal("a");
        CompletableFuture<Pass> waiting = a.enterAsync();
        gateSet.refuseAllForGood();
        assertThat(waiting).isCompletedExceptionally();
        assertThatThrownBy(a::enter).isInstanceOf(GateClosedException.class);
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void gatesSealedAtExitNeverOpenAgain() {
        Pass pass = a.enter();
        seal("a", "late");
        assertThat(gateSet.refuseSealedForGood()).isFalse();
        pass.close();
        CompletableFuture<Pass> waiting = a.enterAsync();
        assertThat(gateSet.refuseSealedForGood()).isTrue();
        assertThat(waiting).isCompletedExceptionally();
        gateSet.open();
        assertThat(b.tryEnter()).isPresent();
        assertThat(gateSet.gate("late").tryEnter()).isEmpty();
        seal("*");
        assertThat(a.tryEnter()).isEmpty();
    }

    @Test
    void hooksAddUpInOrderAndAreAnnounced() {
        Gate.Hook first = () -> {};
        Gate.Hook second = () -> {};
        declarations.set(0);
        a.onPause(first).onPause(second).prepare(first);
        assertThat(declarations).hasValue(3);
        assertThat(gateSet.hooks(List.of("a")))
                .containsExactly(new GateHooks("a", List.of(first), List.of(), List.of(first, second), List.of()));
        assertThat(gateSet.gateStates())
                .extracting(GateState::getHasPrepareHook)
                .containsExactly(true, false);
    }

    @Test
    void badNamesAndExcessAreRefusedWithTheLimit() {
        assertThatThrownBy(() -> gateSet.gate("*")).hasMessageContaining("gate name '*'");
        assertThatThrownBy(() -> a.waitingLimit(-1)).hasMessageContaining("0 or more");
        IntStream.range(0, LocalGate.MAX_HOOKS).forEach(i -> a.onClosing(() -> {}));
        assertThatThrownBy(() -> a.onClosing(() -> {})).hasMessageContaining("64 onClosing hooks");
        IntStream.range(2, Names.MAX_GATES).forEach(i -> gateSet.gate("g" + i));
        assertThatThrownBy(() -> gateSet.gate("more")).hasMessageContaining("at most 256");
        assertThat(gateSet.gate("a")).isSameAs(a);
    }
}
