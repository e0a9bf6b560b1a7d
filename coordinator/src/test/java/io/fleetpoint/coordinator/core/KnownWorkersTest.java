package io.fleetpoint.coordinator.core;

import static io.fleetpoint.proto.link.ToAgent.BodyCase.CLOSE;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.PONG;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.REFUSAL;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.WELCOME;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.api.AgentView;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.Goodbye;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A worker is known until it is proved dead or forgotten, and no safepoint leaves it out. */
class KnownWorkersTest {
    final CoreHarness rig = new CoreHarness();
    final ScriptedAgent a = rig.join("a", "billing");
    final ScriptedAgent b = rig.join("b", "billing");

    @Test
    void aWorkerWithGatesThatIsCutOffNeverExpires() {
        String since = Instant.ofEpochMilli(rig.wallMillis()).toString();
        b.disconnect();
        rig.pass(10_000);
        rig.failOver();
        a.connect();
        assertThat(rig.problem(rig.pause("app=billing")).detail())
                .as("at once, after a failover")
                .contains("b (since " + since + ")")
                .endsWith("run: fleetpoint forget b");
        rig.pass(6 * 60_000);
        assertThat(names()).containsExactly("a", "b");
    }

    @Test
    void oneWithoutGatesExpiresUnlessItHasMadeOneSince() {
        ScriptedAgent tool = rig.join("tool", "billing", agent -> agent.gates = List.of());
        ScriptedAgent lazy = rig.join("lazy", "billing", agent -> agent.gates = List.of());
        lazy.gates = List.of("db");
        lazy.beat();
        rig.failOver();
        rig.pass(6 * 60_000);
        assertThat(tool.connection).isZero();
        assertThat(names()).containsExactly("a", "b", "lazy");
    }

    @Test
    void aNameEvictsNobodyAndTheRefusalForgetsNoOtherAppsNamesake() {
        b.disconnect();
        ScriptedAgent namesake = rig.join("b", "search");
        namesake.disconnect();
        rig.pass(10_000);
        assertThat(rig.problem(rig.pause("app=billing")).detail()).endsWith("fleetpoint forget -l 'app=billing'");

        rig.ask(new Request.ForgetMatching("app=billing"));
        assertThat(rig.roster()).extracting(AgentView::instanceId).containsExactly(a.instanceId, namesake.instanceId);
    }

    @Test
    void forgettingBySelectorSparesThoseThatMayOnlyBeReconnecting() {
        rig.failOver();
        rig.ask(new Request.ForgetMatching("*"));
        assertThat(names()).containsExactly("a", "b");
    }

    @Test
    void theRefusalsCommandSettlesAllThatWereCutOffTogether() {
        a.disconnect();
        rig.pass(1000);
        b.disconnect();
        long caller = rig.pause("app=billing");
        rig.pass(2200);
        assertThat(rig.problem(caller).detail()).endsWith("fleetpoint forget a b");
    }

    @Test
    void aGoodbyeAndAClosedLinkProveNothing() {
        b.goodbye(false);
        b.disconnect();
        rig.pass(10_000);
        assertThat(rig.problem(rig.pause("app=billing")).detail()).contains("lost, and perhaps still writing: b");
    }

    @Test
    void anAgentOfTheFirstReleaseCannotProveItsExitAndTheRefusalSaysSo() {
        ScriptedAgent old = rig.join("old", "billing", agent -> {
            agent.provesExit = false;
            agent.clusterId = "";
        });
        old.goodbye(false);
        old.disconnect();
        rig.pass(10_000);
        assertThat(rig.problem(rig.pause("app=billing")).detail()).contains("too old to prove that it has exited");
    }

    @Test
    void aLastWordEndsTheMembershipAndIsAnsweredOnlyOnceItIsCommitted() {
        rig.committing = false;
        b.lastWord(Goodbye.Finality.EMPTY_FOR_GOOD, false);
        assertThat(b.heard(PONG)).isEmpty();
        rig.commit();
        assertThat(b.last(PONG).getPong().getDismissed()).isTrue();
        assertThat(names()).containsExactly("a");
    }

    @Test
    void aJvmThatHaltsWithWorkInsideStaysUntilItsLinkHasClosed() {
        b.lastWord(Goodbye.Finality.HALTING, false);
        rig.pass(2000);
        assertThat(names()).contains("b");
        b.disconnect();
        rig.pass(1500);
        assertThat(names()).containsExactly("a");
    }

    @Test
    void aHaltingJvmThatFallsSilentMayOnlyBeFrozenAndStaysLost() {
        b.lastWord(Goodbye.Finality.HALTING, false);
        rig.agents.remove(b);
        rig.pass(10_000);
        assertThat(names()).contains("b");
        assertThat(rig.problem(rig.pause("app=billing")).detail()).contains("fleetpoint forget b");
    }

    @Test
    void aLaterAgentOnItsHostProvesAKilledWorkerDead() {
        b.disconnect();
        ScriptedAgent successor = rig.join("c", "billing", agent -> agent.witnesses = List.of(b));
        assertThat(successor.last(WELCOME).getWelcome().getSpentLockSecretsCount())
                .isOne();
        long caller = rig.pause("app=billing");
        a.seal();
        successor.seal();
        assertThat(rig.held(caller).participants()).containsExactly("a", "c");
    }

    @Test
    void aDumpDoesNotWaitForAgentsThatWereLostBeforeAFailover() {
        b.disconnect();
        rig.pass(10_000);
        rig.failOver();
        a.connect();
        String id = rig.submit(OperationBuilder.of("thread-dump"));
        a.finish(Done.Outcome.SUCCEEDED);
        rig.pass(Event.TICK_MILLIS);
        assertThat(rig.operation(id).ended()).isTrue();
    }

    @Test
    void aLostAgentTakesNoLiveOnesPlaceInARoll() {
        a.disconnect();
        rig.pass(10_000);
        rig.submit(OperationBuilder.action("flush").rolling("0s", 0));
        assertThat(b.actionsRun()).containsExactly("flush");
    }

    @Test
    void lostAgentsMakeRoomForLiveOnesAndStillRefusePausesUntilTheyAreForgotten() {
        String value = "v".repeat(128);
        Map<String, String> labels =
                IntStream.range(0, 63).boxed().collect(Collectors.toMap(i -> "k".repeat(120) + i, i -> value));
        ScriptedAgent last;
        do {
            last = rig.join("big", "batch", agent -> agent.labels = labels);
            rig.agents.remove(last);
            last.disconnect();
        } while (last.heard(REFUSAL).isEmpty());
        rig.pass(6000);

        assertThat(rig.join("live", "batch", agent -> agent.labels = labels).heard(WELCOME))
                .hasSize(1);
        assertThat(rig.problem(rig.pause("app=billing")).detail()).endsWith("fleetpoint forget -l '*'");
        rig.ask(new Request.ForgetMatching("*"));
        assertThat(rig.hold("app=billing", a, b)).isNotEmpty();
    }

    @Test
    void aNewClusterWaitsForRunningAgentsBeforeItsFirstSafepoint() {
        CoreHarness fresh = new CoreHarness(VmThread.REDIAL_WAIT);
        ScriptedAgent first = fresh.join("first", "billing");
        long caller = fresh.pause("app=billing");
        fresh.pass(4000);
        ScriptedAgent second = fresh.join("second", "billing", agent -> agent.clusterId = "emptied");
        fresh.pass(4000);
        assertThat(first.heard(CLOSE)).isEmpty();
        fresh.pass(1200);
        first.seal();
        second.seal();
        assertThat(fresh.held(caller).participants()).containsExactly("first", "second");
    }

    @Test
    void anAgentThatAnEarlierClusterStillHoldsIsRefusedButKnown() {
        ScriptedAgent held = rig.join("held", "billing", agent -> {
            agent.clusterId = "emptied";
            agent.holding = 7;
        });
        assertThat(held.heard(REFUSAL)).hasSize(1);
        rig.pass(3000);
        assertThat(rig.problem(rig.pause("app=billing")).detail()).contains("still writing: held");
    }

    private List<String> names() {
        return rig.roster().stream().map(AgentView::name).toList();
    }
}
