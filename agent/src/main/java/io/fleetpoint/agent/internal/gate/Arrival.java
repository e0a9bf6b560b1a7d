package io.fleetpoint.agent.internal.gate;

import org.jspecify.annotations.Nullable;

/** Work that found its gate's flag up and has backed off, so that its entry is {@link Entry#SUSPENDED}. */
final class Arrival {
    enum Kind {
        /** New work that may wait, within the gate's limit. */
        PATIENT,
        /** New work that must not wait. */
        IMPATIENT,
        /** A suspended pass, which waits whatever the limit. */
        RETURNING
    }

    final LocalGate gate;
    final Entry entry;
    final long ticket;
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
    Holder blocked;

    volatile Verdict verdict = Verdict.WAITING;

    Arrival(LocalGate gate, Entry entry, long ticket, Kind kind) {
        this.gate = gate;
        this.entry = entry;
        this.ticket = ticket;
        this.kind = kind;
    }

    /** The phase of its blocked thread's best pass. */
    int standing() {
        return blocked == null ? Entry.FREE : blocked.standing();
    }

    /** A new call from inside another service's gate goes ahead, since its caller may be the work that is being waited for. */
    boolean keepsPace() {
        return gate.backlog.pace > 0
                && kind == Kind.PATIENT
                && !nested
                && (queued || entry.header == null || !gate.acceptsCalls());
    }
}
