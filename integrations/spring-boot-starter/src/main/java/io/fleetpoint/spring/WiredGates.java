package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** The gates that the starter has made. */
final class WiredGates {
    private final Fleetpoint agent;
    private final Set<Gate> gates = new CopyOnWriteArraySet<>();

    WiredGates(Fleetpoint agent) {
        this.agent = agent;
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
}
