package io.fleetpoint.agent.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Pass;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Goodbye;
import io.fleetpoint.proto.link.Pong;
import io.fleetpoint.proto.link.Readiness;
import io.fleetpoint.proto.link.Standing;
import io.fleetpoint.proto.link.ToAgent;
import io.fleetpoint.proto.link.Welcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class MembershipTest extends AgentFixture {
    private static final ToAgent PONG =
            ToAgent.newBuilder().setPong(Pong.getDefaultInstance()).build();

    @Test
    void aWorkerThatStartsDuringAPauseStartsHeld() {
        CompletableFuture<Pass> paused = a.enterAsync();
        CompletableFuture<Pass> other = b.enterAsync();
        assertThat(other).isNotDone();
        join(Welcome.newBuilder().setClose(closing(5, "a").setLate(true)));
        elapse(JOIN_MILLIS);
        assertThat(other).isCompleted();
        assertThat(paused).isNotDone();
        resume(5);
        assertThat(account().getUnbroken()).isTrue();
    }

    @Test
    void aLatecomerThatLetWorkInAfterItsJoinTimeoutIsBroken() {
        elapse(JOIN_MILLIS);
        work(a).close();
        join(Welcome.newBuilder().setClose(closing(5, "a").setLate(true)));
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.FAILED);
        assertThat(isOpen(a)).isFalse();
        resume(5);
        assertThat(account().getUnbroken()).isFalse();
    }

    @Test
    void withoutAJoinTimeoutOnlyAWelcomeOpensTheGates() {
        protocol = protocolWith(null);
        elapse(TimeUnit.DAYS.toMillis(1));
        assertThat(isOpen(a)).isFalse();
        join();
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void hangsUpOnGarbleAndOnSilence() {
        join();
        protocol.received(new byte[] {-1}, now);
        join();
        elapse(TimeUnit.HOURS.toMillis(3));
        assertThat(hangUps).hasSize(2).last().isEqualTo("it fell silent");
    }

    @Test
    void anExitingAgentKeepsObeyingAndNeverHangsUp() {
        join();
        protocol.exiting(now);
        assertThat(goodbye().getSealedUnder()).isZero();
        elapse(TimeUnit.HOURS.toMillis(3));
        assertThat(hangUps).isEmpty();
        close(5, "a");
        assertThat(isOpen(a)).isFalse();
        resume(5);
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void anAgentThatExitsWhileSealedRefusesItsWorkAndNeverOpens() {
        join();
        close(5, "a");
        CompletableFuture<Pass> waiting = a.enterAsync();
        protocol.exiting(now);
        assertThat(goodbye().getSealedUnder()).isEqualTo(5);
        assertThat(waiting).isCompletedExceptionally();
        elapse(DEADLINE_MILLIS);
        assertThat(isOpen(a)).isFalse();
        assertThat(isOpen(b)).isTrue();
    }

    @Test
    void closeSaysGoodbyeOnceTheGatesAreEmptyAndLeavesOnceThatWasHeard() {
        join();
        Pass inside = work(a);
        protocol.close(now);
        assertThat(isOpen(b)).isFalse();
        assertThat(all(FromAgent::hasGoodbye)).isEmpty();
        leave(inside);
        assertThat(all(FromAgent::hasGoodbye)).hasSize(1);
        assertThat(protocol.isFinished()).isFalse();
        hear(PONG.toBuilder());
        assertThat(protocol.isFinished()).isTrue();
        assertThat(hangUps).hasSize(1);
    }

    @Test
    void aWithdrawalEndsByItselfAndARestoredStepNeverWithdrawsAgain() {
        join();
        withdraw(1, 100);
        assertThat(protocol.isReady(now + nanos(99))).isFalse();
        assertThat(protocol.isReady(now + nanos(100))).isTrue();
        withdraw(1, 0);
        withdraw(1, 100);
        assertThat(protocol.isReady(now)).isTrue();
    }

    private void withdraw(long step, long millis) {
        hear(ToAgent.newBuilder()
                .setReadiness(Readiness.newBuilder().setStep(step).setWithdrawMillis(millis)));
    }

    private Goodbye goodbye() {
        return last(FromAgent::hasGoodbye).getGoodbye();
    }
}
