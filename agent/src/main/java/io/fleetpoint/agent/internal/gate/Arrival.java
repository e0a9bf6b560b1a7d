package io.fleetpoint.agent.internal.gate;

import org.jspecify.annotations.Nullable;

/** Work that found its gate's flag up and has backed off, so that its entry is {@link PassSlot#SUSPENDED}. */
final class Arrival {
    enum Kind {
        /** New work that may wait, within the gate's limit. */
        MAY_WAIT,
        /** New work that must not wait. */
        NO_WAIT,
        /** A suspended pass, which waits whatever the limit. */
        RETURNING
    }

    final LocalGate gate;
    final PassSlot slot;
    final long generation;
    final Kind kind;

    /** Its thread is inside this gate already, and must never queue behind work that waits for it to leave. */
    boolean nested;

    boolean queued;

    /** It was queued at an open gate, and so waits only for its turn. */
    boolean awaitsTurn;

    /** Tells waiting work its verdict. Run once, outside the lock. */
    Runnable wake = () -> {};

    /** The thread that is blocked for as long as this waits: a later closure may count one of its passes. */
    @Nullable
    ThreadPasses blocked;

    volatile ArrivalOutcome outcome = ArrivalOutcome.WAITING;

    Arrival(LocalGate gate, PassSlot slot, long generation, Kind kind) {
        this.gate = gate;
        this.slot = slot;
        this.generation = generation;
        this.kind = kind;
    }

    /** The phase of its blocked thread's best pass. */
    int bestPhase() {
        return blocked == null ? PassSlot.FREE : blocked.bestPhase();
    }

    /** A new call from inside another service's gate goes ahead, since its caller may be the work that is being waited for. */
    boolean obeysPace() {
        return gate.backlog.pace > 0
                && kind == Kind.MAY_WAIT
                && !nested
                && (queued || slot.header == null || !gate.acceptsCalls());
    }
}
