package io.fleetpoint.coordinator.core;

import static io.fleetpoint.proto.link.Done.Outcome.FAILED;
import static io.fleetpoint.proto.link.Done.Outcome.SUCCEEDED;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.CLOSE;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.READINESS;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.RESUME;
import static io.fleetpoint.proto.link.ToAgent.BodyCase.RUN;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetpoint.coordinator.api.OperationState;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.Done;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Ticket;
import org.junit.jupiter.api.Test;

/** How a started operation runs: in parallel, in parts, rolling, or within a pause. */
class ModesTest {
    final CoreHarness rig = new CoreHarness();
    final ScriptedAgent a = rig.join("a", "billing");
    final ScriptedAgent b = rig.join("b", "billing");

    @Test
    void anOutcomeThatWasNotHeardIsUnknown() {
        String id = rig.submit(OperationBuilder.action("flush"));
        a.finish(SUCCEEDED);
        b.disconnect();
        rig.pass(7100);
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.PARTIAL);
        assertThat(rig.outcomes(id)).containsExactly("a succeeded", "b unknown");
    }

    @Test
    void aNewLeaderRepeatsTheSameTicket() {
        String id = rig.submit(OperationBuilder.action("flush"));
        Ticket ticket = a.last(RUN).getRun().getTicket();
        rig.failOver();
        a.connect();
        b.connect();
        assertThat(a.heard(RUN))
                .hasSize(2)
                .allMatch(command -> command.getRun().getTicket().equals(ticket));
        a.finish(SUCCEEDED);
        b.finish(SUCCEEDED);
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.SUCCEEDED);
    }

    @Test
    void partsGoToWhoeverIsFreeAndALostWorkersPartIsNeverReassigned() {
        String id = rig.submit(OperationBuilder.action("flush").param("parts", "4"));
        a.finish(SUCCEEDED);
        rig.failOver();
        a.connect();
        a.finish(FAILED);
        a.finish(SUCCEEDED);
        rig.pass(10_100);
        assertThat(rig.outcomes(id)).containsExactly("a succeeded", "b unknown", "a failed", "a succeeded");
        assertThat(a.heard(RUN))
                .noneMatch(command -> command.getRun().getTicket().getPart() == 2);
    }

    @Test
    void aRollWithdrawsSettlesRunsAndRestoresOneBatchAtATime() {
        String id = rig.submit(OperationBuilder.action("flush").rolling("1s", 0));
        assertThat(a.last(READINESS).getReadiness().getWithdrawMillis()).isPositive();
        rig.pass(980);
        assertThat(a.heard(RUN)).isEmpty();
        rig.pass(20);
        assertThat(b.heard(READINESS)).isEmpty();
        a.finish(SUCCEEDED);
        assertThat(a.last(READINESS).getReadiness().getWithdrawMillis()).isZero();
        rig.pass(1000);
        b.finish(SUCCEEDED);
        assertThat(rig.outcomes(id)).containsExactly("a succeeded", "b succeeded");
        assertThat(a.heard(CLOSE)).isEmpty();
    }

    @Test
    void aBatchWhoseStopBrokeUnderItsBodyCountsAsAFailure() {
        String id = rig.submit(OperationBuilder.action("flush").gates("db").rolling("0s", 0));
        a.seal();
        a.account(Account.HoldEnd.EXPIRED, false);
        a.finish(SUCCEEDED);
        assertThat(rig.outcomes(id)).containsExactly("a succeeded", "b not-run");
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.FAILED);
        assertThat(rig.operation(id).error()).contains("it ran, but a: its deadline passed");
    }

    @Test
    void aRollStopsAfterTooManyFailures() {
        String id = rig.submit(OperationBuilder.action("flush").rolling("0s", 0));
        a.finish(FAILED);
        assertThat(rig.outcomes(id)).containsExactly("a failed", "b not-run");
        assertThat(b.heard(RUN)).isEmpty();
    }

    @Test
    void aPauseGetsInBetweenBatchesAndASecondRollDoesNot() {
        rig.submit(OperationBuilder.action("first").rolling("0s", 0));
        rig.submit(OperationBuilder.action("second").rolling("0s", 0));
        long pause = rig.pause("*");
        a.finish(SUCCEEDED);
        a.seal();
        b.seal();
        rig.ask(new Request.ReleasePause(rig.held(pause).id()));
        a.resume();
        b.resume();
        assertThat(b.actionsRun()).containsExactly("first");
        assertThat(a.actionsRun()).containsExactly("first");
    }

    @Test
    void anOperationWithinAPauseRunsUnderItsIdAndResumesNobody() {
        String pause = rig.hold("*", a, b);
        String id = rig.submit(OperationBuilder.action("flush").within(pause));
        assertThat(Long.toString(a.last(RUN).getRun().getSafepointId()))
                .isEqualTo(rig.operation(pause).safepointId());
        a.finish(SUCCEEDED);
        b.finish(SUCCEEDED);
        a.acknowledge(10 * CoreHarness.SECOND);
        b.acknowledge(10 * CoreHarness.SECOND);
        rig.pass(Event.TICK_MILLIS);
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.SUCCEEDED);
        assertThat(a.heard(RESUME)).isEmpty();
    }

    @Test
    void cancellingItDoesNotHideThatTheHoldEndedFirst() {
        String id = rig.submit(OperationBuilder.action("flush").within(rig.hold("*", a, b)));
        a.finish(SUCCEEDED);
        rig.ask(new Request.Cancel(id));
        b.account(Account.HoldEnd.EXPIRED, false);
        b.finish(SUCCEEDED);
        assertThat(rig.operation(id).state()).isEqualTo(OperationState.CANCELLED);
    }

    @Test
    void itFailsIfAHoldExpiresUnderItEvenBeforeTheLogKnows() {
        String id = rig.submit(OperationBuilder.action("flush").within(rig.hold("*", a, b)));
        a.finish(SUCCEEDED);
        rig.committing = false;
        b.account(Account.HoldEnd.EXPIRED, false);
        b.finish(SUCCEEDED);
        rig.commit();
        assertThat(rig.operation(id).error()).contains("ended before this operation did");
    }

    @Test
    void aWorkerThatItsOwnHeapDumpFreezesIsNotLostButOneThatDiesInItIs() {
        String id = rig.submit(OperationBuilder.of("heap-dump").rolling("0s", 0));
        rig.agents.remove(a);
        rig.pass(60_000);
        assertThat(rig.roster()).allMatch(agent -> agent.state().equals("connected"));
        assertThat(rig.operation(id).agents().get(0).progress()).isEqualTo("for 1m");

        a.disconnect();
        rig.pass(7100);

        assertThat(rig.operation(id).state()).isEqualTo(OperationState.FAILED);
        assertThat(rig.outcomes(id)).containsExactly("a unknown", "b not-run");
    }

    @Test
    void anUploadShowsItsProgressAndOneThatTheAgentGaveUpEndsAtOnce() {
        rig.send(new Event.Room(1234));
        String id = rig.submit(OperationBuilder.of("heap-dump").selector("name=a"));
        assertThat(a.last(RUN).getRun().getRoomBytes()).isEqualTo(1234);
        Done.Builder done = Done.newBuilder()
                .setTicket(a.last(RUN).getRun().getTicket())
                .setOutcome(SUCCEEDED)
                .setHasPayload(true);

        a.say(FromAgent.newBuilder().setDone(done));
        rig.send(new Event.Uploading(Long.parseLong(id), a.instanceId, 1 << 20, 4 << 20));
        assertThat(rig.operation(id).agents().get(0).progress()).isEqualTo("25% of 4.0 MiB");
        a.say(FromAgent.newBuilder().setDone(done.setPayloadGone("no room")));

        assertThat(rig.operation(id).error()).isEqualTo("a: it ran, but its result is gone: no room");
    }

    @Test
    void aRecordingHoldsUpNoPause() {
        String id = rig.submit(OperationBuilder.of("jfr").param("duration", "5m"));
        assertThat(a.last(RUN).getRun().getTimeoutMillis()).isGreaterThan(300_000);

        rig.hold("*", a, b);

        assertThat(rig.operation(id).state()).isEqualTo(OperationState.RUNNING);
    }
}
