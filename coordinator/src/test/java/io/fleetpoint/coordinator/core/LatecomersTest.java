package io.fleetpoint.coordinator.core;

import static io.fleetpoint.proto.link.ToAgent.BodyCase.RESUME;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.RUN;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.WELCOME;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.api.OperationState;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Verdict;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Standing;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Workers that join during a safepoint, or after one that they should have been in. */
class LatecomersTest {
    final CoreHarness rig = new CoreHarness();
    final ScriptedAgent a = rig.join("a", "billing");

    @Test
    void aLatecomerWithOtherGatesBreaksRenewalsAndTheReceipt() {
        String id = rig.hold("app=billing", a);
        ScriptedAgent renamed = rig.join("renamed", "billing", agent -> agent.gates = List.of("database"));
        renamed.seal();
        long renewal = rig.ask(new Request.RenewPause(id));
        a.acknowledge(10 * CoreHarness.SECOND);
        renamed.acknowledge(10 * CoreHarness.SECOND);
        rig.pass(2100);
        assertThat(rig.problem(renewal).verdict()).isEqualTo(Verdict.BROKEN);
        assertThat(release(id, a, renamed).error()).isEqualTo("renamed: it has none of the paused gates");
    }

    @Test
    void aLatecomerThatNeverMakesAGateBreaksTheReceipt() {
        String id = rig.hold("app=billing", a);
        ScriptedAgent bare = rig.join("bare", "billing", agent -> agent.gates = List.of());
        bare.seal();
        assertThat(release(id, a, bare).verdict()).isEqualTo(Verdict.BROKEN);
    }

    @Test
    void aLatecomerThatIsStillStartingMayMakeItsGateLater() {
        String id = rig.hold("app=billing", a);
        ScriptedAgent starting = rig.join("starting", "billing", agent -> agent.gates = List.of());
        starting.seal();
        rig.pass(5000);
        starting.gates = List.of("db");
        starting.beat();
        assertThat(release(id, a, starting).verdict()).isEqualTo(Verdict.INTACT);
    }

    @Test
    void aWorkerWithOtherGatesThatJoinsJustAfterThePrologueStopsThePause() {
        rig.committing = false;
        long caller = rig.pause("app=billing");
        ScriptedAgent renamed = rig.join("renamed", "billing", agent -> agent.gates = List.of("database"));
        LogRecord joined = rig.proposed.removeLast();
        rig.commit();
        rig.proposed.addFirst(joined);
        rig.committing = true;
        rig.commit();
        a.seal();
        renamed.seal();
        assertThat(rig.log).noneMatch(LogRecord::hasHeld);
        rig.pass(600);
        assertThat(rig.problem(caller).detail()).contains("renamed: it has none of the paused gates");
    }

    @Test
    void aSilentLatecomerLeavesARenewalUnconfirmed() {
        String id = rig.hold("app=billing", a);
        long renewal = rig.ask(new Request.RenewPause(id));
        rig.join("silent", "billing");
        a.acknowledge(10 * CoreHarness.SECOND);
        rig.pass(3000);
        assertThat(rig.problem(renewal).detail()).contains("unconfirmed", "silent");
    }

    @Test
    void aPauseIsNotHeldBeforeALatecomerOfItsDrainHasSealed() {
        long caller = rig.pause("app=billing");
        ScriptedAgent late = rig.join("late", "billing");
        a.seal();
        assertThat(rig.log).noneMatch(LogRecord::hasHeld);
        late.seal();
        assertThat(rig.held(caller).participants()).containsExactly("a", "late");
    }

    @Test
    void anIncompleteGateRefusesAPauseAndBreaksAnOpenOne() {
        String id = rig.hold("app=billing", a);
        a.incomplete = "could not weave Ledger";
        a.beat();
        assertThat(release(id, a).verdict()).isEqualTo(Verdict.BROKEN);
        assertThat(rig.problem(rig.pause("app=billing")).detail())
                .contains("a cannot be stopped", "could not weave Ledger");
    }

    @Test
    void aWorkerThatStartsDuringAnActionInSafepointModeIsHeldAndCounts() {
        String id = rig.submit(OperationBuilder.action("flush").mode("safepoint"));
        a.seal();
        ScriptedAgent late = rig.join("late", "billing");
        assertThat(late.last(WELCOME).getWelcome().getClose().getLate()).isTrue();
        late.stand(Standing.Phase.FAILED, 0, 0);
        assertThat(a.heard(RESUME)).as("its body is still running").isEmpty();
        a.finish(Done.Outcome.SUCCEEDED);
        a.resume();
        late.account(Account.HoldEnd.RESUMED, false);
        assertThat(late.heard(RUN)).isEmpty();
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.PARTIAL);
    }

    @Test
    void anOperationWithinAPauseSucceedsOnlyOnTheWordOfAllThePausesWorkers() {
        ScriptedAgent b = rig.join("b", "billing");
        String pause = rig.hold("app=billing", a, b);
        b.disconnect();
        String id =
                rig.submit(OperationBuilder.action("flush").selector("name=a").within(pause));
        a.finish(Done.Outcome.SUCCEEDED);
        a.acknowledge(10 * CoreHarness.SECOND);
        rig.pass(3100);
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.PARTIAL);
        assertThat(rig.operation(id).error())
                .as("a token that sees only name=a may read this")
                .isEqualTo("pause " + pause + " is unconfirmed; its receipt says why");

        String wide = rig.submit(
                OperationBuilder.action("flush").selector("app=billing").within(pause));
        a.finish(Done.Outcome.SUCCEEDED);
        rig.pass(6000);
        a.acknowledge(10 * CoreHarness.SECOND);
        rig.pass(3100);
        assertThat(rig.operation(wide).error()).contains("b: it did not acknowledge");
    }

    @Test
    void unknownWorkCorrectsJustTheReceiptsThatLeftItOut() {
        ScriptedAgent other = rig.join("other", "search");
        String before = release(rig.hold("app=billing", a), a).id();
        rig.pass(5000);
        long since = rig.wallMillis();
        String during = release(rig.hold("app=billing", a), a).id();
        String elsewhere = release(rig.hold("app=search", other), other).id();
        String action = rig.submit(
                OperationBuilder.action("flush").selector("app=billing").mode("safepoint"));
        a.seal();
        a.finish(Done.Outcome.SUCCEEDED);
        a.resume();

        ScriptedAgent stalled = rig.join("stalled", "billing", agent -> agent.unknownWorkSinceMillis = since);
        String after = release(rig.hold("app=billing", a, stalled), a, stalled).id();
        rig.failOver();
        assertThat(Stream.of(before, during, elsewhere, after)
                        .map(id -> rig.operation(id).verdict()))
                .containsExactly(Verdict.INTACT, Verdict.UNCONFIRMED, Verdict.INTACT, Verdict.INTACT);
        assertThat(rig.operation(during).error()).contains("stalled joined later");
        assertThat(rig.operation(action).state()).isEqualTo(OperationState.PARTIAL);
    }

    @Test
    void unknownWorkCorrectsAPauseWhoseEndHasBegun() {
        long release = rig.ask(new Request.ReleasePause(rig.hold("app=billing", a)));
        rig.join("stalled", "billing", agent -> agent.unknownWorkSinceMillis = 1);
        a.resume();
        assertThat(rig.found(release).verdict()).isEqualTo(Verdict.UNCONFIRMED);
    }

    @Test
    void aForgottenWorkerThatReturnsCorrectsOnlyThePausesSinceItWasForgotten() {
        ScriptedAgent b = rig.join("b", "billing");
        String with = release(rig.hold("app=billing", a, b), a, b).id();
        b.disconnect();
        rig.ask(new Request.Forget("b"));
        String without = release(rig.hold("app=billing", a), a).id();
        b.unknownWorkSinceMillis = 1;
        b.connect();
        assertThat(rig.operation(with).verdict()).isEqualTo(Verdict.INTACT);
        assertThat(rig.operation(without).verdict()).isEqualTo(Verdict.UNCONFIRMED);
    }

    private OperationView release(String id, ScriptedAgent... participants) {
        long release = rig.ask(new Request.ReleasePause(id));
        Stream.of(participants).forEach(ScriptedAgent::resume);
        return rig.found(release);
    }
}
