package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Pass;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The handle on one use of an entry. It has no state of its own, so the compiler can do without it. */
final class EntryPass implements Pass {
    private final LocalGate gate;
    private final Entry entry;
    private final long ticket;

    /** False for a derived pass: its sponsor may be waiting for it, and counted meanwhile. */
    private final boolean yields;

    EntryPass(LocalGate gate, Entry entry, long ticket, boolean yields) {
        this.gate = gate;
        this.entry = entry;
        this.ticket = ticket;
        this.yields = yields;
    }

    @Override
    public void poll() {
        if (gate.flag && yields) {
            gate.entrance.checkpoint(gate, entry, ticket);
        }
    }

    @Override
    public void safeRegion(Runnable body) {
        safeRegion(() -> {
            body.run();
            return true;
        });
    }

    @Override
    public <T extends @Nullable Object, E extends Exception> T safeRegion(Region<T, E> body) throws E {
        if (!yields || !gate.entrance.suspend(gate, entry, ticket)) {
            return body.run();
        }
        // A failed body returns to gated code too, so it waits like any other. A refusal must then win.
        T result;
        try {
            result = body.run();
        } catch (Throwable failure) {
            try {
                gate.entrance.resume(gate, entry, ticket);
            } catch (RuntimeException refusal) {
                refusal.addSuppressed(failure);
                throw refusal;
            }
            throw failure;
        }
        gate.entrance.resume(gate, entry, ticket);
        return result;
    }

    @Override
    public Pass fork() {
        return derive(false);
    }

    @Override
    public Pass attach() {
        return derive(true);
    }

    private Pass derive(boolean attached) {
        Entry derived = gate.entrance.derive(gate, entry, ticket, attached);
        return new EntryPass(gate, derived, derived.ticket(), false);
    }

    @Override
    public Optional<String> header() {
        Header header = entry.outgoing();
        return Entry.isInside(entry.phase(ticket)) ? Optional.of(header.encode()) : Optional.empty();
    }

    @Override
    public void close() {
        gate.entrance.leave(entry, ticket);
    }

    @Override
    public String toString() {
        return "pass on " + gate;
    }
}
