package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.internal.gate.GateSet;
import io.fleetpoint.proto.link.GateState;
import io.fleetpoint.proto.link.Pong;
import io.fleetpoint.proto.link.Welcome;
import java.util.HashMap;
import java.util.Map;

/**
 * The work that this agent let in while its cluster did not know of it, which {@code link.proto} calls unknown work.
 * Pauses of that time left the agent out, so it tells the leader, which corrects their receipts.
 */
final class WorkBeforeJoin {
    private final GateSet gateSet;
    private final Map<String, Long> sinceMillis = new HashMap<>();
    private long joinId;

    WorkBeforeJoin(GateSet gateSet) {
        this.gateSet = gateSet;
    }

    void forgetCluster() {
        sinceMillis.clear();
        joinId = 0;
    }

    /**
     * Dates each gate's first work by the leader's clock. A delayed welcome, and the 1% allowed for clock drift, can
     * only make the work seem to have begun sooner, which is the safe error.
     */
    void welcomed(Welcome welcome) {
        // Rule report-unknown-work: after each new join, the agent reports since when it has been letting work in.
        if (welcome.getJoinId() > joinId) {
            gateSet.nanosSinceFirstWork().forEach((gate, nanos) -> {
                long millis = (nanos + nanos / 100) / 1_000_000;
                sinceMillis.put(gate, Math.max(1, welcome.getAtMillis() - millis));
            });
            joinId = welcome.getJoinId();
        }
    }

    void ponged(Pong pong) {
        if (pong.getRecordedJoinId() == joinId) {
            sinceMillis.clear();
        }
    }

    boolean isUnrecorded() {
        return !sinceMillis.isEmpty();
    }

    GateState addTo(GateState gate) {
        Long since = sinceMillis.get(gate.getName());
        return since == null
                ? gate
                : gate.toBuilder().setUnknownWorkSinceMillis(since).build();
    }
}
