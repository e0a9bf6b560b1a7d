package io.fleetpoint.simulation;

import io.fleetpoint.agent.internal.gate.LocalGateSet;
import io.fleetpoint.agent.internal.protocol.HookCall;
import java.util.List;
import java.util.function.Consumer;

/** A worker's hooks, which may be slow, throw, or hang and ignore their interrupt. */
final class SimulatedHooks {
    private final World world;
    private final SimulatedWorker worker;
    private int running;

    SimulatedHooks(World world, SimulatedWorker worker) {
        this.world = world;
        this.worker = worker;
    }

    void addTo(LocalGateSet gates, List<String> names) {
        for (String name : names) {
            if (world.time.chance(0.4)) {
                gates.gate(name)
                        .onClosing(() -> worker.oracle.closing(name))
                        .onPause(() -> worker.oracle.pausing(name))
                        .onResume(outcome -> worker.oracle.resuming(name, outcome));
            }
            if (world.time.chance(0.1)) {
                gates.gate(name).prepare(() -> {});
            }
        }
    }

    void start(HookCall call, Consumer<String> returned) {
        boolean troubled = world.faults.troublesAHook();
        boolean throwing = troubled && world.time.chance(0.3);
        long nanos = world.time.millis(0, troubled && !throwing ? 9000 : 10);
        world.time.log(
                worker, () -> "runs " + call + " for " + SimulatedTime.seconds(nanos) + (throwing ? ": throws" : ""));
        try {
            call.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        running++;
        worker.host.after(nanos, () -> {
            running--;
            returned.accept(throwing ? "an exception" : null);
        });
    }

    boolean areRunning() {
        return running > 0;
    }
}
