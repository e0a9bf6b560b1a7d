package io.fleetpoint.coordinator.core.agents;

import io.fleetpoint.coordinator.core.term.Outbox;
import io.fleetpoint.coordinator.log.Amendment;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.GateState;
import io.fleetpoint.proto.link.Heartbeat;
import java.util.List;

/** Writes to the log what a heartbeat says that the roster must not lose with this leader. */
final class RosterUpdates {
    private final Outbox outbox;

    RosterUpdates(Outbox outbox) {
        this.outbox = outbox;
    }

    static Enrolled.Gates gatesOf(Heartbeat heartbeat) {
        return heartbeat.getGatesCount() == 0 ? Enrolled.Gates.NONE : Enrolled.Gates.SOME;
    }

    /** The agent is welcomed, and its latest heartbeat is in its session. */
    void heard(AgentSession session, Enrolled agent) {
        Enrolled.Gates gates = gatesOf(session.heartbeat);
        // An agent never drops a gate, so a heartbeat without any may only be an old one.
        if (session.gates != gates && session.gates != Enrolled.Gates.SOME) {
            session.gates = gates;
            amend(session, Amendment.newBuilder().setGates(gates));
        }
        if (session.markedLost) {
            session.markedLost = false;
            amend(session, Amendment.newBuilder().setLostSinceMillis(0));
        }
        if (!agent.getUnknownWorkRecorded() && session.unknownWorkProposedFor != agent.getJoinId()) {
            recordUnknownWork(session, agent.getJoinId());
        }
    }

    private void recordUnknownWork(AgentSession session, long joinId) {
        List<GateState> worked = session.heartbeat.getGatesList().stream()
                .filter(gate -> session.unknownPast || gate.getUnknownWorkSinceMillis() != 0)
                .toList();
        if (!worked.isEmpty()) {
            session.unknownWorkProposedFor = joinId;
            amend(
                    session,
                    Amendment.newBuilder()
                            .setUnknownWork(Amendment.UnknownWork.newBuilder()
                                    .setJoinId(joinId)
                                    .setSinceMillis(worked.stream()
                                            .mapToLong(GateState::getUnknownWorkSinceMillis)
                                            .min()
                                            .orElseThrow())
                                    .addAllGates(worked.stream()
                                            .map(gate -> Text.clip(gate.getName(), 128))
                                            .toList())));
        }
    }

    private void amend(AgentSession session, Amendment.Builder amendment) {
        outbox.amend(List.of(amendment.setInstanceId(session.instanceId).build()));
    }
}
