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
    private final UngatedPaths ungatedPaths;

    public ServletGate(Gate gate, UngatedPaths ungatedPaths) {
        this.gate = gate.acceptCalls();
        this.ungatedPaths = ungatedPaths;
    }

    public boolean covers(ServletDispatch dispatch) {
        return !gate.isInert()
                && (dispatch.isFirst() ? !ungatedPaths.contains(dispatch.path()) : dispatch.attribute(PASS) != null);
    }

    /** Waits while the gate is paused. Null if the request was refused, and must not run. */
    public @Nullable GatedDispatch enter(ServletDispatch dispatch) {
        if (!dispatch.isFirst() && dispatch.attribute(PASS) instanceof Pass request) {
            try {
                return new GatedDispatch(dispatch, request.attach(), false);
            } catch (IllegalStateException closed) {
                // An error page after the request has left the gate is new work.
            }
        }
        try {
            Pass pass = gate.enter(dispatch.header(Pass.HEADER));
            dispatch.setAttribute(PASS, pass);
            return new GatedDispatch(dispatch, pass, true);
        } catch (GateClosedException refused) {
            dispatch.refuse();
            return null;
        }
    }

    /**
     * A dispatch inside the gate.
     *
     * @param isOnlyPass whether the request has no other pass
     */
    public record GatedDispatch(ServletDispatch dispatch, Pass pass, boolean isOnlyPass) {
        /** Whether the failure was a gate's refusal, and has been answered as one. */
        public boolean answerIfRefused(Throwable failure) {
            return HttpRefusal.isCauseOf(failure) && dispatch.refuse();
        }

        public void leave() {
            try (pass) {
                if (isOnlyPass && dispatch.isAsyncStarted()) {
                    keepInsideUntilComplete();
                }
            }
        }

        private void keepInsideUntilComplete() {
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
