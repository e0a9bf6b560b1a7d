package io.fleetpoint.calls.support;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import org.jspecify.annotations.Nullable;

/**
 * Gates servlet requests. Each dispatch has a pass on its own thread, and a request that goes asynchronous has one
 * more, which lasts until it completes.
 */
public final class ServletGate {
    /** The request attribute with the latest pass that was made for the request. */
    public static final String PASS = "io.fleetpoint.pass";

    private final Gate gate;
    private final Probes probes;

    public ServletGate(Gate gate, Probes probes) {
        this.gate = gate.acceptCalls();
        this.probes = probes;
    }

    public boolean covers(Dispatch dispatch) {
        return !gate.isInert()
                && (dispatch.isFirst() ? !probes.cover(dispatch.path()) : dispatch.attribute(PASS) != null);
    }

    /** Waits while the gate is paused. Null if the request was refused, and must not run. */
    public @Nullable Visit enter(Dispatch dispatch) {
        if (!dispatch.isFirst() && dispatch.attribute(PASS) instanceof Pass request) {
            try {
                return new Visit(dispatch, request.attach(), false);
            } catch (IllegalStateException closed) {
                // An error page after the request has left the gate is new work.
            }
        }
        try {
            Pass pass = gate.enter(dispatch.header(Pass.HEADER));
            dispatch.setAttribute(PASS, pass);
            return new Visit(dispatch, pass, true);
        } catch (GateClosedException refused) {
            dispatch.refuse();
            return null;
        }
    }

    /**
     * A dispatch inside the gate.
     *
     * @param sole whether the request has no other pass
     */
    public record Visit(Dispatch dispatch, Pass pass, boolean sole) {
        /** Whether the failure was a gate's refusal, and has been answered as one. */
        public boolean answered(Throwable failure) {
            return Refusals.caused(failure) && dispatch.refuse();
        }

        public void leave() {
            try (pass) {
                if (sole && dispatch.isAsyncStarted()) {
                    outliveThisThread();
                }
            }
        }

        private void outliveThisThread() {
            Pass fork = pass.fork();
            try {
                dispatch.setAttribute(PASS, fork);
                dispatch.whenComplete(fork::close);
            } catch (RuntimeException e) {
                fork.close();
                throw e;
            }
        }
    }
}
