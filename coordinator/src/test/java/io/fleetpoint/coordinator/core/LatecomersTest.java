package io.fleetpoint.coordinator.core;

import static io.fleetpoint.proto.link.ToAgent.BodyCase.RESUME;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.RUN;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.WELCOME;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Standing;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Workers that join during a safepoint, or after one that they should have been in. */
class LatecomersTest {
    final Rig rig = new Rig();
    final Puppet a = rig.join("a", "billing");

    @Test
    void aLatecomerWithOtherGatesBreaksRenewalsAndTheReceipt() {
        String id = rig.hold("app=billing", a);
        Puppet renamed = rig.join("renamed", "billing", agent -> agent.gates = List.of("database"));
        renamed.seal();
        long renewal = rig.ask(new Request.RenewPause(id));
        a.acknowledge(10 * Rig.SECOND);
        renamed.acknowledge(10 * Rig.SECOND);
        rig.pass(2100);
        assertThat(rig.problem(renewal).verdict()).isEqualTo("broken");
        assertThat(release(id, a, renamed).error()).isEqualTo("renamed: it has none of the paused gates");
    }

    @Test
    void aLatecomerThatNeverMakesAGateBreaksTheReceipt() {
        String id = rig.hold("app=billing", a);
        Puppet bare = rig.join("bare", "billing", agent -> agent.gates = List.of());
        bare.seal();
        assertThat(release(id, a, bare).verdict()).isEqualTo("broken");
    }

    @Test
    void aLatecomerThatIsStillStartingMayMakeItsGateLater() {
        String id = rig.hold("app=billing", a);
        Puppet starting = rig.join("starting", "billing", agent -> agent.gates = List.of());
        starting.seal();
        rig.pass(5000);
        starting.gates = List.of("db");
        starting.beat();
        assertThat(release(id, a, starting).verdict()).isEqualTo("intact");
    }

    @Test
    void aWorkerWithOtherGatesThatJoinsJustAfterThePrologueStopsThePause() {
        rig.committing = false;
        long caller = rig.pause("app=billing");
        Puppet renamed = rig.join("renamed", "billing", agent -> agent.gates = List.of("database"));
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
        a.acknowledge(10 * Rig.SECOND);
        rig.pass(3000);
        assertThat(rig.problem(renewal).detail()).contains("unconfirmed", "silent");
    }

    @Test
    void aPauseIsNotHeldBeforeALatecomerOfItsDrainHasSealed() {
        long caller = rig.pause("app=billing");
        Puppet late = rig.join("late", "billing");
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
        assertThat(release(id, a).verdict()).isEqualTo("broken");
        assertThat(rig.problem(rig.pause("app=billing")).detail())
                .contains("a cannot be stopped", "could not weave Ledger");
    }

    @Test
    void aWorkerThatStartsDuringAnActionInSafepointModeIsHeldAndCounts() {
        String id = rig.submit(Ask.action("flush").mode("safepoint"));
        a.seal();
        Puppet late = rig.join("late", "billing");
        assertThat(late.last(WELCOME).getWelcome().getClose().getLate()).isTrue();
        late.stand(Standing.Phase.FAILED, 0, 0);
        assertThat(a.heard(RESUME)).as("its body is still running").isEmpty();
        a.finish(Done.Outcome.SUCCEEDED);
        a.resume();
        late.account(Account.Ending.RESUMED, false);
        assertThat(late.heard(RUN)).isEmpty();
        assertThat(rig.operation(id).state()).isEqualTo("partial");
    }

    @Test
    void anOperationWithinAPauseSucceedsOnlyOnTheWordOfAllThePausesWorkers() {
        Puppet b = rig.join("b", "billing");
        String pause = rig.hold("app=billing", a, b);
        b.disconnect();
        String id = rig.submit(Ask.action("flush").selector("name=a").within(pause));
        a.finish(Done.Outcome.SUCCEEDED);
        a.acknowledge(10 * Rig.SECOND);
        rig.pass(3100);
        assertThat(rig.operation(id).state()).isEqualTo("partial");
        assertThat(rig.operation(id).error())
                .as("a token that sees only name=a may read this")
                .isEqualTo("pause " + pause + " is unconfirmed; its receipt says why");

        String wide = rig.submit(Ask.action("flush").selector("app=billing").within(pause));
        a.finish(Done.Outcome.SUCCEEDED);
        rig.pass(6000);
        a.acknowledge(10 * Rig.SECOND);
        rig.pass(3100);
        assertThat(rig.operation(wide).error()).contains("b: it did not acknowledge");
    }

    @Test
    void unknownWorkCorrectsJustTheReceiptsThatLeftItOut() {
        Puppet other = rig.join("other", "search");
        String before = release(rig.hold("app=billing", a), a).id();
        rig.pass(5000);
        long since = rig.wallMillis();
        String during = release(rig.hold("app=billing", a), a).id();
        String elsewhere = release(rig.hold("app=search", other), other).id();
        String action = rig.submit(Ask.action("flush").selector("app=billing").mode("safepoint"));
        a.seal();
        a.finish(Done.Outcome.SUCCEEDED);
        a.resume();

        Puppet stalled = rig.join("stalled", "billing", agent -> agent.unknownWorkSinceMillis = since);
        String after = release(rig.hold("app=billing", a, stalled), a, stalled).id();
        rig.failOver();
        assertThat(Stream.of(before, during, elsewhere, after)
                        .map(id -> rig.operation(id).verdict()))
                .containsExactly("intact", "unconfirmed", "intact", "intact");
        assertThat(rig.operation(during).error()).contains("stalled joined later");
        assertThat(rig.operation(action).state()).isEqualTo("partial");
    }

    @Test
    void unknownWorkCorrectsAPauseWhoseEndHasBegun() {
        long release = rig.ask(new Request.ReleasePause(rig.hold("app=billing", a)));
        rig.join("stalled", "billing", agent -> agent.unknownWorkSinceMillis = 1);
        a.resume();
        assertThat(rig.found(release).verdict()).isEqualTo("unconfirmed");
    }

    @Test
    void aForgottenWorkerThatReturnsCorrectsOnlyThePausesSinceItWasForgotten() {
        Puppet b = rig.join("b", "billing");
        String with = release(rig.hold("app=billing", a, b), a, b).id();
        b.disconnect();
        rig.ask(new Request.Forget("b"));
        String without = release(rig.hold("app=billing", a), a).id();
        b.unknownWorkSinceMillis = 1;
        b.connect();
        assertThat(rig.operation(with).verdict()).isEqualTo("intact");
        assertThat(rig.operation(without).verdict()).isEqualTo("unconfirmed");
    }

    private OperationView release(String id, Puppet... participants) {
        long release = rig.ask(new Request.ReleasePause(id));
        Stream.of(participants).forEach(Puppet::resume);
        return rig.found(release);
    }
}
