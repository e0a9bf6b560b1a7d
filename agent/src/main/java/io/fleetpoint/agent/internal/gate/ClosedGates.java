package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.proto.Names;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The gates that one safepoint has closed, and one count of the passes inside all of them. Guarded by the controller's
 * lock.
 */
final class ClosedGates {
    private final Set<String> gates;
    private int ownWork;
    private int incomingCalls;

    boolean sealed;
    int waited;
    long refused;

    ClosedGates(Collection<String> gates, boolean sealed) {
        this.gates = Set.copyOf(gates);
        this.sealed = sealed;
    }

    boolean covers(LocalGate gate) {
        return Names.covers(gates, gate.name());
    }

    /** Whether work with this header serves a caller that the same safepoint is draining. */
    boolean isCallFromDrainingGate(@Nullable PassHeader header) {
        return header != null
                && (header.gates().contains(Names.ALL)
                        || header.gates().stream().anyMatch(name -> Names.covers(gates, name)));
    }

    /** Notes that a pass has moved into this phase. */
    void entered(int phase) {
        if (phase == PassSlot.COUNTED_OWN) {
            ownWork++;
        } else if (phase == PassSlot.COUNTED_CALL) {
            incomingCalls++;
        }
    }

    /**
     * Notes that a counted pass has left. Returns whether it was the last of the agent's own, or the last of all after
     * the seal.
     */
    boolean left(int phase) {
        if (phase == PassSlot.COUNTED_OWN) {
            return --ownWork == 0;
        }
        return --incomingCalls == 0 && isSealedAndEmpty();
    }

    boolean isOwnWorkDrained() {
        return ownWork == 0;
    }

    boolean isSealedAndEmpty() {
        return sealed && ownWork == 0 && incomingCalls == 0;
    }
}
