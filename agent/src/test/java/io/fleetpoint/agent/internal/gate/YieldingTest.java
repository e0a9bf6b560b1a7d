package io.fleetpoint.agent.internal.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import java.io.IOException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class YieldingTest extends GateFixture {
    @Test
    void aPollYieldsOutsideTheWaitingLimitAndKeepsAnInterrupt() throws Exception {
        a.waitingLimit(0);
        Pass pass = onWorker(a::enter);
        seal("a");
        Future<Boolean> interrupted = worker.submit(() -> {
            Thread.currentThread().interrupt();
            pass.poll();
            return Thread.interrupted();
        });
        awaitWaiting(a, 1);
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        gateSet.open();
        assertThat(result(interrupted)).isTrue();
        assertThat(state(a).getInside()).isEqualTo(1);
    }

    @Test
    void aPollDoesNotYieldWhileTheThreadHoldsAnotherCountedPass() {
        Pass outer = a.enter();
        Pass inner = b.enter();
        seal("a", "b");
        inner.poll();
        outer.poll();
        assertThat(gateSet.stragglers(0).getTotal()).isEqualTo(2);
        assertThat(drainSignals).hasValue(0);
    }

    @Test
    void aPollOfAnotherThreadsPassDoesNotYield() throws Exception {
        Pass pass = onWorker(a::enter);
        seal("a");
        pass.poll();
        assertThat(drainSignals).hasValue(0);
    }

    @Test
    void anAsyncPassYieldsOnWhateverThreadPollsIt() throws Exception {
        Pass pass = unbound(a);
        seal("a");
        Future<?> poll = worker.submit(pass::poll);
        awaitWaiting(a, 1);
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        gateSet.open();
        result(poll);
    }

    @Test
    void insideASafeRegionTheThreadHoldsNothing() {
        Pass pass = a.enter();
        pass.safeRegion(() -> {
            seal("a");
            assertThat(gateSet.isSealedAndEmpty()).isTrue();
            assertThat(a.tryEnter()).isEmpty();
            assertThat(gateSet.passHeader()).isEmpty();
            assertThat(pass.header()).isEmpty();
            assertThatThrownBy(pass::fork).isInstanceOf(IllegalStateException.class);
            pass.poll();
            assertThat(pass.safeRegion(() -> 7)).isEqualTo(7);
            gateSet.open();
        });
        assertThat(gateSet.passHeader()).contains("a");
    }

    @Test
    void aSafeRegionThatThrowsStillWaitsForThePause() throws Exception {
        Future<?> work = worker.submit(() -> a.enter().safeRegion(() -> {
            seal("a");
            throw new IOException("lost");
        }));
        awaitWaiting(a, 1);
        assertThat(work).isNotDone();
        gateSet.open();
        assertThatThrownBy(() -> result(work)).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aPassClosedInItsSafeRegionStaysClosed() {
        Pass pass = a.enter();
        pass.safeRegion(pass::close);
        assertThat(gateSet.isIdle()).isTrue();
    }

    @Test
    void aSuspendedPassIsRefusedAtEveryCheckpointOnceItsGateIsShut() throws Exception {
        Pass pass = onWorker(a::enter);
        seal("a");
        Future<?> poll = worker.submit(pass::poll);
        awaitWaiting(a, 1);
        gateSet.refuseSealedForGood();
        assertThatThrownBy(() -> result(poll)).hasCauseInstanceOf(GateClosedException.class);
        assertThatThrownBy(pass::poll).isInstanceOf(GateClosedException.class);
        pass.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
    }

    @Test
    void aForkNeverWaitsOrYieldsAndOutlivesItsSponsor() {
        Pass parent = unbound(a);
        seal("a");
        Pass fork = parent.fork();
        parent.close();
        fork.poll();
        assertThat(fork.safeRegion(gateSet::isSealedAndEmpty)).isFalse();
        assertThat(a.tryEnter()).isEmpty();
        fork.close();
        assertThat(gateSet.isSealedAndEmpty()).isTrue();
        assertThatThrownBy(parent::fork).hasMessageContaining("closed");
    }

    @Test
    void anAttachedPassLetsItsThreadNest() {
        Pass pass = unbound(a);
        seal("a", "b");
        assertThat(b.tryEnter()).isEmpty();
        try (Pass attached = pass.attach();
                Pass nested = b.enter()) {
            assertThat(gateSet.passHeader()).contains("a,b");
        }
        assertThat(b.tryEnter()).isEmpty();
    }
}
