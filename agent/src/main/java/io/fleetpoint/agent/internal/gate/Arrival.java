package io.fleetpoint.agent.internal.gate;

import org.jspecify.annotations.Nullable;

/** Work that found its gate's slow-path flag raised, and is asking to enter. Its slot is {@link PassSlot#SUSPENDED}. */
final class Arrival {
    enum Kind {
        /** New work that may wait, within the gate's limit. */
        MAY_WAIT,
        /** New work that must not wait. */
        NO_WAIT,
        /** A pass that returns from a poll or a safe region. The waiting limit does not apply to it. */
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

    /** Wakes the waiting work once it has an outcome. It is run once, outside the lock. */
    Runnable wake = () -> {};

    /**
     * The passes of the thread that this wait blocks. If a later pause counts one of them, the thread must be let in.
     */
    @Nullable
    ThreadPasses blocked;

    /** It is a virtual thread that has not run since it began to wait. */
    volatile boolean needsCarrier;

    volatile ArrivalOutcome outcome = ArrivalOutcome.WAITING;

    Arrival(LocalGate gate, PassSlot slot, long generation, Kind kind) {
        this.gate = gate;
        this.slot = slot;
        this.generation = generation;
        this.kind = kind;
    }

    /** See {@link ThreadPasses#bestPhase}. Work that blocks no thread has no pass to rely on. */
    int bestPhase() {
        return blocked == null ? PassSlot.FREE : blocked.bestPhase();
    }

    /**
     * Whether the work must wait its turn behind a backlog. A new call from inside another service's gate need not,
     * since its caller may be the very work that the backlog is waiting for.
     */
    boolean obeysPace() {
        return gate.backlog.pace > 0
                && kind == Kind.MAY_WAIT
                && !nested
                && (queued || slot.header == null || !gate.acceptsCalls());
    }
}
