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
}
