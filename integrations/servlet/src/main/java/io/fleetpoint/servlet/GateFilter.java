package io.fleetpoint.servlet;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.calls.internal.Probes;
import io.fleetpoint.calls.internal.ServletGate;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;

/**
 * Puts requests behind the gate {@code http}, an asynchronous one until it completes. Register it first, with
 * asynchronous support, for {@code REQUEST}, {@code ASYNC} and {@code ERROR} dispatches.
 */
public final class GateFilter implements Filter {
    private final ServletGate gate;

    /** For {@code web.xml}: uses {@link Fleetpoint#shared()}. */
    public GateFilter() {
        this(Fleetpoint.shared());
    }

    /** Lets 150 requests wait, and leaves the usual health and metrics paths ungated. */
    public GateFilter(Fleetpoint agent) {
        this(agent, ServletGate.WAITING_LIMIT, Probes.USUAL);
    }

    /**
     * Sets both limits.
     *
     * @param waitingLimit each waiting request takes a thread, so keep it below the container's pool
     * @param ungated paths within the application, each with everything beneath it
     */
    public GateFilter(Fleetpoint agent, int waitingLimit, Collection<String> ungated) {
        gate = new ServletGate(agent.gate("http"), waitingLimit, new Probes(ungated));
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        var dispatch = new JakartaDispatch((HttpServletRequest) request, (HttpServletResponse) response);
        if (!gate.covers(dispatch)) {
            chain.doFilter(request, response);
            return;
        }
        ServletGate.Visit visit = gate.enter(dispatch);
        if (visit == null) {
            return;
        }
        try {
            chain.doFilter(request, response);
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!visit.answered(failure)) {
                throw failure;
            }
        } finally {
            visit.leave();
        }
    }
}
