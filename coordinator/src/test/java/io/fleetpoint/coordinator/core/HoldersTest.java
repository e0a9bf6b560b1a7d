package io.fleetpoint.coordinator.core;

import static io.fleetpoint.proto.link.ToAgent.BodyCase.RESUME;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.WELCOME;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.PauseRequest;
import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.coordinator.core.model.Reply;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Close;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every answer is about the caller's own hold. */
class HoldersTest {
    final CoreHarness rig = new CoreHarness();
    final ScriptedAgent a = rig.join("a", "billing");

    @Test
    void theGatesOpenWhenTheLastHolderHasReleased() {
        String first = hold();
        String second = share();
        long early = rig.ask(new Request.ReleasePause(first));
        assertThat(rig.replies).doesNotContainKey(early);
        acknowledge();
        assertThat(rig.found(early).verdict()).isEqualTo(Verdict.INTACT);
        assertThat(a.heard(RESUME)).isEmpty();
        assertThat(rig.problem(rig.ask(new Request.RenewPause(first))).detail()).contains("it was released");

        a.account(Account.HoldEnd.EXPIRED, false);
        assertThat(rig.operation(second).verdict()).isEqualTo(Verdict.BROKEN);
        assertThat(rig.operation(first).verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void anEarlyReleaseSurvivesAFailover() {
        String first = hold();
        String second = share();
        rig.ask(new Request.ReleasePause(first));
        rig.failOver();
        a.connect();
        acknowledge();
        assertThat(rig.operation(first).verdict()).isEqualTo(Verdict.INTACT);
        assertThat(release(second, "").verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void releasesByNameAreCountedAndARetryCountsOnce() {
        hold();
        share();
        for (int attempt = 0; attempt < 2; attempt++) {
            long early = rig.ask(new Request.ReleasePause("nightly", "pod-1"));
            acknowledge();
            assertThat(((Reply.Receipted) rig.replies.get(early)).receipt().verdict())
                    .isEqualTo(Verdict.INTACT);
        }
        assertThat(a.heard(RESUME)).isEmpty();
        assertThat(release("nightly", "pod-2").verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void aLateRetryDoesNotReleaseTheNextPauseOfThatName() {
        String first = hold();
        release("nightly", "key");
        hold();
        assertThat(rig.found(rig.ask(new Request.ReleasePause("nightly", "key")))
                        .id())
                .isEqualTo(first);
        assertThat(a.heard(RESUME)).hasSize(1);
    }

    @Test
    void cancellingAnyHolderEndsThePauseForAll() {
        String first = hold();
        rig.ask(new Request.Cancel(share()));
        a.resume();
        assertThat(rig.operation(first).verdict()).isEqualTo(Verdict.BROKEN);
    }

    @Test
    void aNameWithNoOpenHolderNeverGetsAnEarlierReceipt() {
        hold();
        release("nightly", "");
        assertThat(rig.problem(rig.ask(new Request.ReleasePause("nightly"))).detail())
                .contains("no pause named nightly is held");
    }

    @Test
    void aLeftoverHolderPutsTheNextPauseInDoubtButNotTheOneAfter() {
        String lapsed = lapse();
        hold();
        assertThat(rig.problem(rig.ask(new Request.RenewPause("nightly"))).detail())
                .contains("pause " + lapsed);
        int resumes = a.heard(RESUME).size();
        assertThat(rig.problem(rig.ask(new Request.ReleasePause("nightly"))).verdict())
                .isEqualTo(Verdict.UNCONFIRMED);
        assertThat(a.heard(RESUME))
                .as("that may have been the leftover's release")
                .hasSize(resumes);
        a.account(Account.HoldEnd.EXPIRED, false);

        hold();
        assertThat(release("nightly", "").verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void aLeftoverThatHasHeardItsVerdictLeavesNoDoubt() {
        lapse();
        assertThat(rig.found(rig.ask(new Request.ReleasePause("nightly"))).verdict())
                .isEqualTo(Verdict.BROKEN);
        hold();
        assertThat(release("nightly", "").verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void releasingTheLeftoverByItsIdOpensTheGatesThatWaitedForIt() {
        String lapsed = lapse();
        String next = hold();
        rig.ask(new Request.ReleasePause("nightly"));
        rig.ask(new Request.ReleasePause(lapsed));
        a.resume();
        assertThat(rig.operation(next).ended()).isTrue();
    }

    @Test
    void aReleaseThatCameSecondIsToldSoUnlessItIsARetry() {
        String id = hold();
        long operator = rig.ask(new Request.ReleasePause(id, "operator"));
        long owner = rig.ask(new Request.ReleasePause(id, "owner"));
        a.resume();
        long retry = rig.ask(new Request.ReleasePause(id, "operator"));
        assertThat(Stream.of(operator, owner, retry)
                        .map(caller -> ((Reply.Released) rig.replies.get(caller)).repeated()))
                .containsExactly(false, true, false);
    }

    @Test
    void aHolderWhosePauseWasReleasedByNameIsNotToldIntact() {
        String id = hold();
        release("nightly", "");
        assertThat(rig.problem(rig.ask(new Request.ReleasePause(id))).detail()).contains("released by its name");
    }

    @Test
    void aLatecomerIsHeldForAsLongAsAnyHolderWasPromised() {
        hold();
        long caller = rig.pause(
                new PauseRequest("app=billing", List.of("db"), "nightly", null, "60s", null, null, null, null));
        a.acknowledge(60 * CoreHarness.SECOND);
        long promised = rig.held(caller).validForMillis();
        rig.failOver();
        Close close = rig.join("late", "billing").last(WELCOME).getWelcome().getClose();
        assertThat(close.getDrainTimeoutMillis() + close.getLeaseMillis()).isGreaterThanOrEqualTo(promised);
    }

    private long ask() {
        return rig.pause(new PauseRequest("app=billing", List.of("db"), "nightly", null, null, null, null, null, null));
    }

    private String hold() {
        long caller = ask();
        a.seal();
        return rig.held(caller).id();
    }

    private String share() {
        long caller = ask();
        acknowledge();
        return rig.held(caller).id();
    }

    private String lapse() {
        String id = hold();
        a.account(Account.HoldEnd.EXPIRED, false);
        return id;
    }

    private void acknowledge() {
        a.acknowledge(10 * CoreHarness.SECOND);
    }

    private OperationView release(String ref, String key) {
        long caller = rig.ask(new Request.ReleasePause(ref, key));
        a.resume();
        return rig.found(caller);
    }
}
