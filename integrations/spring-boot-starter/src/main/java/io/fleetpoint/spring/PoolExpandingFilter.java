package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.calls.support.pool.ContainerThreads;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.OptionalInt;

/** With no {@code http} gate, requests still wait for connections, and the container needs a thread for each. */
final class PoolExpandingFilter implements Filter {
    private final ContainerThreads threads;

    PoolExpandingFilter(Fleetpoint agent, OptionalInt waitingLimit) {
        threads = new ContainerThreads(agent, null, waitingLimit);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        threads.noteServingThread(request);
        chain.doFilter(request, response);
    }

    @Override
    public void destroy() {
        threads.close();
    }
}
