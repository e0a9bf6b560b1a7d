package io.fleetpoint.benchmarks.fleet;

import io.fleetpoint.agent.Fleetpoint;
import java.util.ArrayList;
import java.util.List;

/** Real, idle agents in this JVM, each with one gate, {@code work}, and the label {@code app=bench}. */
public final class IdleAgents implements AutoCloseable {
    private final List<Fleetpoint> agents = new ArrayList<>();

    public IdleAgents(String coordinators, int count) {
        for (int i = 0; i < count; i++) {
            Fleetpoint agent = Fleetpoint.builder()
                    .coordinator(coordinators)
                    .name("bench-" + i)
                    .label("app", "bench")
                    .start();
            agent.gate("work");
            agents.add(agent);
        }
    }

    public List<Fleetpoint> all() {
        return List.copyOf(agents);
    }

    @Override
    public void close() {
        agents.forEach(Fleetpoint::close);
    }
}
