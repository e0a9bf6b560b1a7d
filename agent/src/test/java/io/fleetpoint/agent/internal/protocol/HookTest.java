package io.fleetpoint.agent.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.agent.Pass;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Prepare;
import io.fleetpoint.proto.link.Standing;
import io.fleetpoint.proto.link.ToAgent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HookTest extends AgentFixture {
    private final List<String> ran = new ArrayList<>();

    @BeforeEach
    void addHooks() {
        a.onClosing(() -> ran.add("closing")).onPause(() -> ran.add("pause")).onResume(how -> ran.add(how.name()));
        join();
    }

    @Test
    void hooksRunInOrderAroundTheDrainAndBeforeTheGatesOpen() {
        Pass inside = work(a);
        close(5, "a");
        runHooks();
        assertThat(ran).containsExactly("closing");
        leave(inside);
        assertThat(all(FromAgent::hasStanding)).isEmpty();
        runHooks();
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.SEALED);
        resume(5);
        assertThat(isOpen(a)).isFalse();
        runHooks();
        assertThat(ran).containsExactly("closing", "pause", "RELEASED");
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void aHookThatThrowsFailsTheHoldAndIsFollowedByOnResume() {
        a.onClosing(() -> {
            throw new IOException("broker down");
        });
        close(5, "a");
        runHooks();
        assertThat(standing().getPhase()).isEqualTo(Standing.Phase.FAILED);
        assertThat(standing().getFailure()).contains("onClosing of gate a", "broker down");
        abort(5);
        runHooks();
        assertThat(ran).containsExactly("closing", "ABORTED");
    }

    @Test
    void theDeadlineOpensTheGatesPastAHungHookWhichIsUndoneEvenIfItReturnsLate() {
        close(5, "a");
        HookCall hung = hooks.remove();
        elapse(DEADLINE_MILLIS);
        assertThat(isOpen(a)).isTrue();
        elapse(HOOK_MILLIS);
        assertThat(abandoned).containsExactly(hung);
        runHooks();
        run(hung);
        runHooks();
        assertThat(ran).containsExactly("EXPIRED", "closing", "EXPIRED");
    }

    @Test
    void undoingALateHookDoesNotTakeThePlaceOfALaterHoldsCause() {
        close(5, "a");
        HookCall hung = hooks.remove();
        elapse(HOOK_MILLIS);
        runHooks();
        join();
        close(6, "a");
        run(hung);
        ran.clear();
        HookCall slow = hooks.remove();
        abort(6);
        elapse(DEADLINE_MILLIS);
        run(slow);
        runHooks();
        assertThat(ran).containsExactly("closing", "ABORTED", "EXPIRED");
    }

    @Test
    void aSupersededHoldResumesBeforeTheNextOneCloses() {
        close(5, "a");
        runHooks();
        close(6, "a");
        runHooks();
        assertThat(ran).containsExactly("closing", "pause", "ABORTED", "closing", "pause");
    }

    @Test
    void hungHooksTakeABoundedNumberOfThreads() {
        for (int id = 1; id <= 4 * HookQueue.MAX_HUNG; id++) {
            close(id, "a");
            elapse(HOOK_MILLIS);
            elapse(HOOK_MILLIS);
        }
        assertThat(hooks).hasSize(2 * HookQueue.MAX_HUNG);
        assertThat(isOpen(a)).isTrue();
    }

    @Test
    void prepareRunsOnceForEachOperationAndMayVeto() {
        a.prepare(() -> {
            ran.add("prepare");
            throw new IOException("not now");
        });
        for (int repeat = 0; repeat < 2; repeat++) {
            hear(ToAgent.newBuilder()
                    .setPrepare(Prepare.newBuilder().setOperationId(1).addGates("a")));
            runHooks();
        }
        assertThat(ran).containsExactly("prepare");
        assertThat(all(FromAgent::hasPrepared))
                .hasSize(2)
                .allMatch(answer -> answer.getPrepared().getVeto().contains("not now"));
    }
}
