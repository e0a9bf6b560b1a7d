package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.internal.ServletGate;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The gates that the starter has made. */
final class WiredGates {
    private final Fleetpoint agent;
    private final Environment environment;
    private final Set<Gate> gates = new CopyOnWriteArraySet<>();

    WiredGates(Fleetpoint agent, Environment environment) {
        this.agent = agent;
        this.environment = environment;
    }

    Fleetpoint agent() {
        return agent;
    }

    Gate declare(String name) {
        Gate gate = agent.gate(name);
        gates.add(gate);
        return gate;
    }

    /** A live view. */
    Set<Gate> all() {
        return gates;
    }

    /** How many of the servlet container's threads may wait at gates, leaving the rest to probes and guests. */
    int waitingLimit() {
        Binder binder = Binder.get(environment);
        return binder.bind("fleetpoint.http.waiting-limit", Integer.class)
                .orElseGet(() -> Stream.of(
                                "server.tomcat.threads.max",
                                "server.jetty.threads.max",
                                "server.undertow.threads.worker")
                        .map(key -> binder.bind(key, Integer.class))
                        .filter(threads -> threads.isBound() && threads.get() > 0)
                        .map(threads -> threads.get() * 3 / 4)
                        .findFirst()
                        .orElse(ServletGate.WAITING_LIMIT));
    }
}
