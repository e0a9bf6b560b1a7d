package io.fleetpoint.coordinator.core.presence;

import io.fleetpoint.coordinator.core.Term;
import io.fleetpoint.coordinator.log.Amendment;
import io.fleetpoint.coordinator.log.Enrolled;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.GateState;
import io.fleetpoint.proto.link.Heartbeat;
import java.util.List;

/** Writes to the log what a heartbeat says that the roster must not lose with this leader. */
final class RosterUpdates {
    private final Term term;

    RosterUpdates(Term term) {
        this.term = term;
    }

    static Enrolled.Gates gatesOf(Heartbeat heartbeat) {
        return heartbeat.getGatesCount() == 0 ? Enrolled.Gates.NONE : Enrolled.Gates.SOME;
    }

    /** The agent is welcomed, and its latest heartbeat is in the contact. */
    void heard(Contact contact, Enrolled agent) {
        Enrolled.Gates gates = gatesOf(contact.heartbeat);
        // An agent never drops a gate, so a heartbeat without any may only be an old one.
        if (contact.gates != gates && contact.gates != Enrolled.Gates.SOME) {
            contact.gates = gates;
            amend(contact, Amendment.newBuilder().setGates(gates));
        }
        if (contact.markedLost) {
            contact.markedLost = false;
            amend(contact, Amendment.newBuilder().setLostSinceMillis(0));
        }
        if (!agent.getUnknownWorkRecorded() && contact.unknownWorkProposedFor != agent.getJoinId()) {
            recordUnknownWork(contact, agent.getJoinId());
        }
    }

    private void recordUnknownWork(Contact contact, long joinId) {
        List<GateState> worked = contact.heartbeat.getGatesList().stream()
                .filter(gate -> contact.unknownPast || gate.getUnknownWorkSinceMillis() != 0)
                .toList();
        if (!worked.isEmpty()) {
            contact.unknownWorkProposedFor = joinId;
            amend(
                    contact,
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

    private void amend(Contact contact, Amendment.Builder amendment) {
        term.amend(List.of(amendment.setInstanceId(contact.instanceId).build()));
    }
}
