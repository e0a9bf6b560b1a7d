package io.fleetpoint.simulation;

import io.fleetpoint.agent.Pass;
import io.fleetpoint.agent.internal.gate.LocalGateSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * What a worker does inside its gates: plain work, nested work, and calls to other workers. One real thread plays
 * all of its strands, so each holds an asynchronous pass, and attaches it only for the moment of a nested entry.
 */
final class Workload {
    /** Which gates a worker has. The last of the usual ones is made on first use, which may be during a pause. */
    enum Gating {
        USUAL,
        /** The usual ones, but none until its application has started. */
        LATE,
        /** Only one that no pause names, as after a deploy that renames a gate. */
        RENAMED
    }

    private static final List<String> USUAL_GATES = List.of("db", "db", "db", "queue", "queue", "queue", "cache");
    private static final int STRANDS = 2;
    private static final long CALL_TIMEOUT_MILLIS = 800;

    private final World world;
    private final SimulatedTime time;
    private final SimulatedWorker worker;
    private final LocalGateSet gates;
    private final List<String> used;
    private final List<String> standing;
    private boolean started;
    private boolean takesCalls;
    private int waiting;
    private int slow;

    Workload(World world, SimulatedWorker worker, LocalGateSet gates, Gating gating) {
        this.world = world;
        this.time = world.time;
        this.worker = worker;
        this.gates = gates;
        used = gating == Gating.RENAMED ? List.of("store") : USUAL_GATES;
        standing = gating == Gating.RENAMED ? used : List.of("db", "queue");
    }

    void start(SimulatedHooks hooks) {
        started = true;
        takesCalls = standing.contains("db") && time.chance(0.5);
        hooks.addTo(gates, standing);
        standing.forEach(gates::gate);
        if (takesCalls) {
            gates.gate("db").acceptCalls();
        }
        for (int i = 0; i < STRANDS; i++) {
            rest();
        }
    }

    /** Pieces of work that stand before a gate. */
    int waiting() {
        return waiting;
    }

    boolean hasOneOf(List<String> paused) {
        return started && standing.stream().anyMatch(gate -> WorkLog.covers(paused, gate));
    }

    boolean hasSlowWork() {
        return slow > 0;
    }

    private void rest() {
        worker.host.after(time.millis(0, 600), () -> {
            String gate = time.oneOf(used);
            enter(gate, gates.gate(gate).enterAsync(), this::work, this::rest);
        });
    }

    /** Work counts as inside from the moment that it is admitted until just before it closes its pass. */
    private void enter(String gate, CompletableFuture<Pass> entry, BiConsumer<Pass, Runnable> body, Runnable then) {
        waiting++;
        var unused = entry.whenComplete((pass, refusal) -> {
            waiting--;
            if (pass == null) {
                then.run();
                return;
            }
            // A future would swallow a violation, so the oracle hears of the entry in a step of its own.
            time.after(0, () -> {
                worker.oracle.worked();
                WorkLog.Stay stay = worker.work.entered(gate);
                world.holds.entered(stay);
                body.accept(pass, () -> {
                    worker.work.left(stay);
                    pass.close();
                    then.run();
                });
            });
        });
    }

    private void work(Pass pass, Runnable leave) {
        int kind = time.between(1, 10);
        if (world.faults.happens(0.01)) {
            slow++;
            worker.host.after(time.millis(500, 4000), () -> {
                slow--;
                leave.run();
            });
        } else if (kind <= 3) {
            briefly(() -> nest(pass, time.oneOf(used), leave));
        } else if (kind <= 5) {
            briefly(() -> call(pass, leave));
        } else {
            briefly(leave);
        }
    }

    private void briefly(Runnable then) {
        worker.host.after(time.millis(0, 150), then);
    }

    /** Trying again and again stands in for a thread that blocks with its outer pass open. */
    private void nest(Pass outer, String gate, Runnable then) {
        CompletableFuture<Pass> entry;
        try (Pass unused = outer.attach()) {
            entry = gates.gate(gate).enterAsync();
        }
        if (entry.cancel(false)) {
            worker.host.after(time.millis(100, 300), () -> nest(outer, gate, then));
            return;
        }
        if (!entry.isCompletedExceptionally() && worker.oracle.isClosing(gate)) {
            world.reached.add(Situation.NESTED_WORK_ENTERED_A_CLOSING_GATE);
        }
        if (time.chance(0.7)) {
            enter(gate, entry, (pass, leave) -> briefly(leave), then);
        } else {
            // Hand over hand: the inner pass outlives the outer.
            enter(gate, entry, (pass, leave) -> briefly(leave), () -> {});
            worker.host.after(0, then);
        }
    }

    private void call(Pass pass, Runnable then) {
        SimulatedWorker callee = time.oneOf(world.living());
        if (!callee.workload.takesCalls) {
            then.run();
            return;
        }
        boolean[] over = {false};
        Runnable once = () -> {
            if (!over[0]) {
                over[0] = true;
                then.run();
            }
        };
        String header = pass.header().orElseThrow();
        worker.host.after(CALL_TIMEOUT_MILLIS * SimulatedTime.MILLI, once);
        callee.host.after(
                world.faults.latency(), () -> callee.workload.serve(header, () -> worker.host.after(0, once)));
    }

    private void serve(String header, Runnable answer) {
        CompletableFuture<Pass> entry = gates.gate("db").enterAsync(header);
        if (entry.isDone() && !entry.isCompletedExceptionally() && worker.oracle.isClosing("db")) {
            world.reached.add(Situation.CALL_ENTERED_A_CLOSING_GATE);
        }
        enter("db", entry, (pass, leave) -> briefly(leave), answer);
    }
}
