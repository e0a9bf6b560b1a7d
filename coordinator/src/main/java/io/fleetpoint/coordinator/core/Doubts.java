package io.fleetpoint.coordinator.core;

import io.fleetpoint.coordinator.api.Problem;
import io.fleetpoint.coordinator.log.Confirmed;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Operation;
import io.fleetpoint.coordinator.log.Status;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Requests that a leader must not answer from its own ledger until it knows that it still leads. One that was
 * deposed and has not heard would deny an operation that its successor accepted, or take a name for an older pause.
 */
final class Doubts {
    private final Term term;

    /** Those that came before the CONFIRMED record that is on its way; null if none is. */
    private @Nullable Map<Long, Event.Asked> confirming;

    private Map<Long, Event.Asked> waiting = new LinkedHashMap<>();

    Doubts(Term term) {
        this.term = term;
    }

    boolean mayBeStale(Request request) {
        String ref = refOf(request);
        if (ref == null) {
            return false;
        }
        Operation operation = term.ledger().operations().find(ref);
        if (operation == null) {
            return true;
        }
        return operation.hasConclusion()
                ? ref.equals(operation.getSpec().getName())
                : request instanceof Request.RenewPause && operation.getStatus() != Status.HELD;
    }

    private static @Nullable String refOf(Request request) {
        if (request instanceof Request.Get get) {
            return get.ref();
        } else if (request instanceof Request.RenewPause renew) {
            return renew.ref();
        } else if (request instanceof Request.ReleasePause release) {
            return release.ref();
        }
        return request instanceof Request.Cancel cancel ? cancel.ref() : null;
    }

    void add(Event.Asked asked) {
        waiting.put(asked.caller(), asked);
        confirm();
    }

    /** The CONFIRMED record is applied: returns the requests that can now be answered. */
    Map<Long, Event.Asked> settle() {
        Map<Long, Event.Asked> settled = confirming == null ? Map.of() : confirming;
        confirming = null;
        confirm();
        return settled;
    }

    /** One record at a time, however many requests there are. */
    private void confirm() {
        if (confirming == null && !waiting.isEmpty()) {
            confirming = waiting;
            waiting = new LinkedHashMap<>();
            term.propose(LogRecord.newBuilder().setConfirmed(Confirmed.getDefaultInstance()));
        }
    }

    int count() {
        return waiting.size() + (confirming == null ? 0 : confirming.size());
    }

    void left(long caller) {
        waiting.remove(caller);
        if (confirming != null) {
            confirming.remove(caller);
        }
    }

    void refuseAll(Problem problem) {
        if (confirming != null) {
            confirming.keySet().forEach(caller -> term.refuse(caller, problem));
        }
        waiting.keySet().forEach(caller -> term.refuse(caller, problem));
    }
}
