package io.fleetpoint.servlet;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.support.ServletGate;
import io.fleetpoint.calls.support.UngatedPaths;
import io.fleetpoint.calls.support.pool.ContainerThreads;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.OptionalInt;

/**
 * Puts requests behind the gate {@code http}, an asynchronous one until it completes. Register it first, with
 * asynchronous support, for {@code REQUEST}, {@code ASYNC} and {@code ERROR} dispatches. While requests wait, at
 * this gate or any other, it gives the container a thread for each.
 */
public final class GateFilter implements Filter {
    private final ServletGate gate;
    private final ContainerThreads threads;
    private final boolean inert;

    /** For {@code web.xml}: uses {@link Fleetpoint#shared()}. */
    public GateFilter() {
        this(Fleetpoint.shared());
    }

    /** Lets as many requests wait as the JVM can bear, and leaves the usual health and metrics paths ungated. */
    public GateFilter(Fleetpoint agent) {
        this(agent, UngatedPaths.USUAL);
    }

    /** Leaves these paths within the application ungated, each with everything beneath it. */
    public GateFilter(Fleetpoint agent, Collection<String> ungated) {
        this(agent, OptionalInt.empty(), ungated);
    }

    /**
     * Sets a limit as well.
     *
     * @param waitingLimit the most requests that may wait, at all gates together
     * @param ungated paths within the application, each with everything beneath it
     */
    public GateFilter(Fleetpoint agent, int waitingLimit, Collection<String> ungated) {
        this(agent, OptionalInt.of(waitingLimit), ungated);
    }

    private GateFilter(Fleetpoint agent, OptionalInt waitingLimit, Collection<String> ungated) {
        Gate http = agent.gate("http");
        waitingLimit.ifPresent(http::waitingLimit);
        gate = new ServletGate(http, new UngatedPaths(ungated));
        threads = new ContainerThreads(agent, http, waitingLimit);
        inert = http.isInert();
    }

    @Override
    public void destroy() {
        threads.close();
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        var dispatch = new JakartaDispatch((HttpServletRequest) request, (HttpServletResponse) response);
        if (!inert) {
            threads.noteServingThread(request);
        }
        if (!gate.covers(dispatch)) {
            chain.doFilter(request, response);
            return;
        }
        ServletGate.GatedDispatch gated = gate.enter(dispatch);
        if (gated == null) {
            return;
        }
        try {
            chain.doFilter(request, response);
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!gated.answerIfRefused(failure)) {
                throw failure;
            }
        } finally {
            gated.leave();
        }
    }
}
