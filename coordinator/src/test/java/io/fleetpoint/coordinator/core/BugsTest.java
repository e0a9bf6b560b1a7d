package io.fleetpoint.coordinator.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.coordinator.api.OperationState;
import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Moment;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.log.Began;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.proto.link.ToAgent;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each value here is one that no route lets through, and stands for a bug that nobody has found yet. */
class BugsTest {
    private final CoreHarness rig = new CoreHarness();
    private final ScriptedAgent agent = rig.join("a", "billing");

    @BeforeEach
    void expectBugs() {
        rig.mishaps = new ArrayList<>();
    }

    @Test
    void aReadThatThrowsFailsAlone() {
        assertThat(rig.problem(rig.ask(new Request.ListAgents(null))).status()).isEqualTo(500);

        assertThat(rig.mishaps).hasExactlyElementsOfTypes(Effect.Bug.class);
        rig.hold("*", agent);
    }

    @Test
    void anyOtherRequestThatThrowsCostsTheTermButNotTheHold() {
        String pause = rig.hold("*", agent);

        long caller = rig.ask(new Request.Submit(OperationBuilder.of("gc").spec(), null, 0));

        assertThat(rig.problem(caller).status()).isEqualTo(500);
        assertThat(rig.mishaps).hasExactlyElementsOfTypes(Effect.Bug.class, Effect.StepDown.class);
        assertThat(rig.core.leading()).isFalse();
        assertThat(agent.heard).noneMatch(ToAgent::hasResume);
        rig.failOver();
        assertThat(rig.operation(pause).state()).isEqualTo(OperationState.HELD);
    }

    @Test
    void anOperationThatCannotBePlannedFailsAndTheQueueMovesOn() {
        Spec unreadable =
                OperationBuilder.of("gc").spec().toBuilder().setSelector("(").build();

        String id = rig.found(rig.ask(new Request.Submit(unreadable, "", 0))).id();

        assertThat(rig.operation(id).state()).isEqualTo(OperationState.FAILED);
        assertThat(rig.mishaps).hasExactlyElementsOfTypes(Effect.Bug.class);
        rig.hold("*", agent);
    }

    @Test
    void aRecordThatThrowsHalfWayLeavesNoTraceHereOrInAReplay() {
        Spec large = OperationBuilder.action("flush")
                .selector("app=none")
                .param("text", "x".repeat(8000))
                .spec();
        for (int i = 0; i < 300; i++) {
            rig.ask(new Request.Submit(large, "", 0));
        }
        Snapshot before = rig.core.snapshot();
        Spec unshowable =
                OperationBuilder.of("gc").spec().toBuilder().setPriority(7).build();

        rig.committing = false;
        long caller = rig.ask(new Request.Submit(unshowable, "key", 0));
        rig.answersMayRepeat = true;
        rig.commit();

        Snapshot after =
                before.toBuilder().setPosition(before.getPosition() + 1).build();
        assertThat(rig.problem(caller).status()).isEqualTo(500);
        assertThat(rig.core.snapshot()).isEqualTo(after);
        VmThread replayed = new VmThread(effect -> {});
        replayed.on(new Event.Committed(rig.log), new Moment(0, 0));
        assertThat(replayed.snapshot()).isEqualTo(after);
    }

    @Test
    void theRecordsAfterOneThatThrowsAreApplied() {
        rig.log.add(
                1, LogRecord.newBuilder().setBegan(Began.getDefaultInstance()).build());

        rig.failOver();
        agent.connect();

        assertThat(rig.core.position()).isEqualTo(rig.log.size());
        rig.hold("*", agent);
    }

    @Test
    void aRecordOfALaterVersionIsNotSkipped() {
        assertThatThrownBy(() -> rig.send(new Event.Committed(List.of(LogRecord.getDefaultInstance()))))
                .hasMessageContaining("upgrade this node");
    }
}
