package io.fleetpoint.agent.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.agent.Pass;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Seal;
import io.fleetpoint.proto.link.Standing;
import io.fleetpoint.proto.link.ToAgent;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SafepointTest extends AgentFixture {
    @BeforeEach
    void joinFirst() {
        join();
    }

    @Test
    void sealsOnlyOnceWorkHasLeftEveryNamedGate() {
        Pass first = work(a);
        Pass second = work(b);
        close(5, "a", "b");
        leave(first);
        assertThat(all(FromAgent::hasStanding)).isEmpty();
        leave(second);
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.SEALED);
        assertThat(isOpen(a)).isFalse();
        resume(5);
        assertThat(account().getUnbroken()).isTrue();
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void anIncomingCallDoesNotDelayQuietButDelaysSealed() {
        a.acceptCalls();
        Pass own = work(a);
        close(5, "a");
        Pass guest = a.enterAsync("a").getNow(null);
        leave(own);
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.QUIET);
        hear(ToAgent.newBuilder().setSeal(Seal.newBuilder().setSafepointId(5)));
        assertThat(a.tryEnter("a")).isEmpty();
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.QUIET);
        leave(guest);
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.SEALED);
    }

    @Test
    void aDeadlineOnlyMovesLaterAndNeverPastMaxPause() {
        close(5, "a");
        renew(5, 1, 1);
        assertThat(standing().getLeftNanos()).isEqualTo(nanos(DEADLINE_MILLIS));
        elapse(4000);
        renew(5, 2, 20_000);
        assertThat(standing().getLeftNanos()).isEqualTo(nanos(20_000));
        renew(5, 3, Long.MAX_VALUE);
        assertThat(standing().getRound()).isEqualTo(3);
        assertThat(standing().getLeftNanos()).isEqualTo(nanos(MAX_PAUSE_MILLIS - 4000));
    }

    @Test
    void neitherALostLinkNorARepeatedCloseMovesTheDeadline() {
        close(5, "a");
        elapse(1);
        close(5, "a");
        protocol.disconnected(now);
        elapse(DEADLINE_MILLIS - 2);
        assertThat(isOpen(a)).isFalse();
        elapse(1);
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void aResumeAfterTheDeadlineIsBrokenEvenIfNoTickCameFirst() {
        close(5, "a");
        now += nanos(DEADLINE_MILLIS);
        resume(5);
        assertThat(account().getEnding()).isEqualTo(Account.HoldEnd.EXPIRED);
        assertThat(account().getUnbroken()).isFalse();
    }

    @Test
    void anAbortNamesStragglersAndIsNotAnUnbrokenHold() {
        work(a);
        close(5, "a");
        abort(5);
        assertThat(last(FromAgent::hasStragglers)
                        .getStragglers()
                        .getStragglers(0)
                        .getGate())
                .isEqualTo("a");
        assertThat(account().getUnbroken()).isFalse();
    }

    @Test
    void aFinishedIdNeverClosesAgainAndItsAccountIsRepeated() {
        close(5, "a");
        elapse(DEADLINE_MILLIS);
        Account first = account();
        sent.clear();
        close(5, "a");
        assertThat(account()).isEqualTo(first);
        resume(6);
        close(6, "a");
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void aHigherIdTakesOverWithoutOpeningAndALowerOneIsIgnored() {
        close(5, "a", "b");
        CompletableFuture<Pass> waiting = a.enterAsync();
        elapse(1000);
        close(7, "a");
        assertThat(account().getEnding()).isEqualTo(Account.HoldEnd.SUPERSEDED);
        close(6, "b");
        resume(5);
        elapse(DEADLINE_MILLIS - 1);
        assertThat(isOpen(b)).isTrue();
        assertThat(waiting).isNotDone();
        elapse(1);
        assertThat(waiting).isCompleted();
    }

    @Test
    void aFullHeapDuringATakeOverLeavesNoGateWithoutADeadline() {
        close(5, "a");
        heapIsFull = true;
        assertThatThrownBy(() -> close(6, "a")).isInstanceOf(OutOfMemoryError.class);
        heapIsFull = false;
        elapse(DEADLINE_MILLIS);
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void aGateMadeDuringAHoldThatNamesItStartsClosed() {
        close(5, "lazy");
        assertThat(isOpen(gateSet.gate("lazy"))).isFalse();
        assertThat(isOpen(gateSet.gate("other"))).isTrue();
    }

    @Test
    void anEarlierTermIsNotObeyed() {
        term = 3;
        close(5, "a");
        term = 2;
        resume(5);
        assertThat(isOpen(a)).isFalse();
        join();
        assertThat(hangUps).singleElement().asString().contains("term 3 has begun");
    }

    @Test
    void changesClusterOnlyWhileItHoldsNothingAndNeverGoesBack() {
        close(5, "a");
        cluster = "two";
        join();
        assertThat(protocol.isWelcomed()).isFalse();
        elapse(DEADLINE_MILLIS);
        join();
        close(1, "a");
        assertThat(isOpen(a)).as("ids start afresh").isFalse();
        resume(1);
        cluster = "one";
        join();
        assertThat(protocol.isWelcomed()).isFalse();
    }
}
