package io.fleetpoint.simulation;

import io.fleetpoint.coordinator.core.Request;
import io.fleetpoint.coordinator.log.LogRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What goes wrong until the calm. Each seed has its own mix, so that rare faults are common in some. */
final class Faults {
    private final World world;
    private final Timeline time;
    private final double loss;
    private final double repetition;
    private final double slowness;
    private final double ambush;
    private final double hookTrouble;
    private final List<Runnable> kinds = new ArrayList<>();

    Faults(World world) {
        this.world = world;
        this.time = world.time;
        loss = time.oneOf(List.of(0.0, 0.0, 0.02, 0.1));
        repetition = time.oneOf(List.of(0.0, 0.05, 0.2));
        slowness = time.oneOf(List.of(0.0, 0.01, 0.1));
        ambush = time.oneOf(List.of(0.0, 0.1, 0.3));
        hookTrouble = time.oneOf(List.of(0.0, 0.02, 0.15));
        List<Runnable> all = List.of(
                this::strikeLeader,
                this::strikeLeader,
                this::strikeAnyNode,
                this::killAllNodes,
                () -> toAWorker(this::cutOff),
                () -> toAWorker(this::cutOffAndForget),
                () -> toAWorker(Worker::breakLink),
                () -> toAWorker(this::freeze),
                () -> toAWorker(this::kill),
                () -> toAWorker(this::stop),
                this::redeploy,
                this::addWorker);
        for (int left = time.between(2, 6); left > 0; left--) {
            kinds.add(time.oneOf(all));
        }
    }

    void start() {
        for (int left = time.between(0, 7); left > 0; left--) {
            strikeWithin(World.STORM_MILLIS, time.oneOf(kinds));
        }
    }

    /** Faults come thickest around the steps of an operation, where chance alone would seldom put them. */
    void proposed(LogRecord record) {
        if (record.hasLed() || record.hasJoined()) {
            return;
        }
        if (happens(record.hasCancelled() ? 3 * ambush : ambush / 3)) {
            strikeWithin(time.oneOf(List.of(0, 10)), this::strikeLeader);
        }
        if ((record.hasBegan() || record.hasHeld()) && happens(2 * ambush)) {
            strikeWithin(time.oneOf(List.of(10, 300, 2000)), time.oneOf(kinds));
        }
    }

    boolean happens(double probability) {
        return probability > 0 && !world.isCalm() && time.chance(probability);
    }

    boolean loses() {
        return happens(loss);
    }

    boolean repeats() {
        return happens(repetition);
    }

    boolean isSlow() {
        return happens(slowness);
    }

    boolean troublesAHook() {
        return happens(hookTrouble);
    }

    long latency() {
        return isSlow() ? time.millis(10, time.chance(0.2) ? 3500 : 400) : time.millis(0, 2);
    }

    private void strikeWithin(long millis, Runnable fault) {
        time.after(time.millis(0, millis), () -> {
            if (!world.isCalm()) {
                fault.run();
            }
        });
    }

    private void strikeLeader() {
        if (world.cluster.leader() != null) {
            strike(world.cluster.leader());
        }
    }

    private void strikeAnyNode() {
        strike(time.oneOf(world.cluster.nodes));
    }

    private void strike(Replica node) {
        long nanos = time.millis(200, 6000);
        switch (time.between(0, 2)) {
            case 0 -> node.kill(time.chance(0.2));
            case 1 -> node.isolate(nanos);
            default -> {
                time.log(node, () -> "freezes for " + Timeline.seconds(nanos));
                node.host.freeze(nanos);
            }
        }
    }

    private void killAllNodes() {
        world.reached.add(Situation.ALL_NODES_KILLED);
        world.cluster.nodes.forEach(node -> node.kill(time.chance(0.2)));
    }

    private void toAWorker(Consumer<Worker> fault) {
        List<Worker> living = world.living();
        if (!living.isEmpty()) {
            fault.accept(time.oneOf(living));
        }
    }

    private void cutOff(Worker worker) {
        worker.cutOff(
                world.cluster.nodes.stream().filter(node -> time.chance(0.7)).toList(), time.millis(200, 8000));
    }

    private void cutOffAndForget(Worker worker) {
        worker.breakLink();
        worker.cutOff(world.cluster.nodes, time.millis(500, 4000));
        strikeWithin(1500, () -> new Client(world, "operator").askOnce(new Request.Forget(worker.name)));
    }

    private void freeze(Worker worker) {
        long nanos = time.millis(100, 6000);
        time.log(worker, () -> "freezes for " + Timeline.seconds(nanos));
        worker.host.freeze(nanos);
    }

    private void kill(Worker worker) {
        worker.kill(time.chance(0.3));
        perhapsReplace(worker);
    }

    private void stop(Worker worker) {
        worker.host.after(0, time.chance(0.7) ? worker::exit : worker::close);
        if (time.chance(0.3)) {
            strikeWithin(2000, worker::breakLink);
        }
        perhapsReplace(worker);
    }

    private void redeploy() {
        for (Worker worker : world.living()) {
            if (world.workers.size() < 10) {
                worker.host.after(0, worker::exit);
                perhapsReplace(worker);
            }
        }
    }

    private void perhapsReplace(Worker worker) {
        if (time.chance(0.6)) {
            strikeWithin(2000, () -> world.startWorker(worker));
        }
    }

    private void addWorker() {
        if (world.living().size() < 6) {
            world.startWorker(null);
        }
    }
}
