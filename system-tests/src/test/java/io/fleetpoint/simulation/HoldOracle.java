package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P1;
import static io.fleetpoint.simulation.Violation.Promise.P2;

import io.fleetpoint.coordinator.log.Began;
import io.fleetpoint.coordinator.log.Conclusion;
import io.fleetpoint.coordinator.log.LogRecord;
import io.fleetpoint.coordinator.log.Removed;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** P1 and P2: sets what callers were told against what workers really did, in true time. */
final class HoldOracle {
    /** The longest that the agent waits before it dials again, and a little more. */
    private static final long PROMPT_REDIAL_NANOS = 400 * Timeline.MILLI;

    /** One piece of work's time inside a gate. */
    static final class Stay {
        final Worker worker;
        final String gate;
        final long from;
        long to = Long.MAX_VALUE;

        Stay(Worker worker, String gate, long from) {
            this.worker = worker;
            this.gate = gate;
            this.from = from;
        }
    }

    private static final class Pause {
        final Spec spec;
        final Set<Worker> originals = new LinkedHashSet<>();
        final Set<Worker> latecomers = new LinkedHashSet<>();
        long stageId;
        boolean ending;
        long heldAt = Long.MAX_VALUE;
        long heldInTerm;
        long releasedAt = Long.MAX_VALUE;
        boolean givenUp;
        boolean cancelledFirst;

        Pause(Spec spec) {
            this.spec = spec;
        }

        boolean selects(Worker worker) {
            return spec.getSelector().equals("*") || spec.getSelector().equals("app=" + worker.app);
        }
    }

    private record Belief(long id, Pause pause, List<Worker> named, BooleanSupplier timeIsLeft) {}

    private final World world;
    private final Map<Long, Pause> pauses = new LinkedHashMap<>();
    private final Set<Worker> roster = new LinkedHashSet<>();
    private final List<Stay> stays = new ArrayList<>();
    private final List<Belief> beliefs = new ArrayList<>();
    private final Map<Worker, Long> killedAt = new HashMap<>();
    private final Map<Worker, Long> socketLostAt = new HashMap<>();
    private final Set<Worker> takenForGone = new HashSet<>();

    HoldOracle(World world) {
        this.world = world;
    }

    static boolean covers(List<String> gates, String gate) {
        return gates.contains("*") || gates.contains(gate);
    }

    Stay entered(Worker worker, String gate) {
        world.time.log(worker, () -> "work enters " + gate);
        Stay stay = new Stay(worker, gate, world.time.now());
        stays.add(stay);
        if (!worker.isAlive()) {
            stay.to = stay.from;
        }
        if (takenForGone.contains(worker) && !socketLostAt.containsKey(worker)) {
            throw P1.broken(worker + " still works, but has left the roster as if it had ended");
        }
        beliefs.removeIf(
                belief -> belief.pause().givenUp || !belief.timeIsLeft().getAsBoolean());
        beliefs.forEach(belief -> check(belief, stay));
        return stay;
    }

    void left(Stay stay) {
        world.time.log(stay.worker, () -> "work leaves " + stay.gate);
        stay.to = world.time.now();
    }

    void died(Worker worker, boolean orderly) {
        stays.stream()
                .filter(stay -> stay.worker.equals(worker))
                .forEach(stay -> stay.to = Math.min(stay.to, world.time.now()));
        if (!orderly) {
            killedAt.put(worker, world.time.now());
        }
    }

    /** The first work that was inside one of these gates at some time between the two. */
    Optional<Stay> workBetween(Worker worker, List<String> gates, long from, long to) {
        return stays.stream()
                .filter(stay -> stay.to > from && stay.from < to && from < to)
                .filter(stay -> stay.worker.equals(worker) && covers(gates, stay.gate))
                .findFirst();
    }

    /** After a goodbye, no leader can tell this from the end of the process, except by the agent's return. */
    void lostItsSocket(Worker worker, boolean departing) {
        if (departing) {
            socketLostAt.putIfAbsent(worker, world.time.now());
        }
    }

    void heardFrom(Worker worker, long dialledAt) {
        Long lostAt = socketLostAt.get(worker);
        if (lostAt != null && dialledAt > lostAt && world.time.now() - lostAt < PROMPT_REDIAL_NANOS) {
            world.reached.add(Situation.DEPARTING_WORKER_REDIALLED);
            if (takenForGone.contains(worker) && worker.isAlive()) {
                throw P1.broken(worker + " closed its socket only to dial again, and was taken off the roster");
            }
        }
    }

    /** A caller has a {@code held} answer, and acts on it for as long as it thinks that time is left. */
    void believed(long id, List<Worker> named, BooleanSupplier timeIsLeft) {
        Belief belief = new Belief(id, pauses.get(id), named, timeIsLeft);
        if (!named.containsAll(belief.pause().originals)) {
            throw P1.broken("pause " + id + " began on " + belief.pause().originals + ", but held names " + named);
        }
        if (named.size() > belief.pause().originals.size()) {
            world.reached.add(Situation.PROMISE_NAMES_A_LATECOMER);
        }
        if (!belief.pause().givenUp && timeIsLeft.getAsBoolean()) {
            beliefs.add(belief);
            stays.stream().filter(stay -> stay.to > world.time.now()).forEach(stay -> check(belief, stay));
        }
    }

    private static void check(Belief belief, Stay stay) {
        if (belief.named().contains(stay.worker) && covers(belief.pause().spec.getGatesList(), stay.gate)) {
            throw P1.broken(stay.worker + " has work inside " + stay.gate + " since " + Timeline.seconds(stay.from)
                    + ", while pause " + belief.id() + " is promised");
        }
    }

    /** A caller is about to send a release or a cancellation. */
    void givingUp(long id, boolean release) {
        Pause pause = pauses.get(id);
        if (pause != null) {
            pause.givenUp = true;
            pause.releasedAt = Math.min(pause.releasedAt, release ? world.time.now() : Long.MAX_VALUE);
        }
    }

    /** The log says only which workers were known when, and what verdict was given. */
    void committed(long position, LogRecord record) {
        switch (record.getBodyCase()) {
            case SUBMITTED -> {
                if (record.getSubmitted().getSpec().getType().equals("pause")) {
                    pauses.put(position, new Pause(record.getSubmitted().getSpec()));
                }
            }
            case JOINED -> joined(world.workers.get(record.getJoined().getInstanceId()));
            case REMOVED -> removed(record.getRemoved());
            case BEGAN -> began(position, record.getBegan());
            case HELD ->
                atStage(record.getHeld().getStageId(), pause -> {
                    pause.heldAt = world.time.now();
                    pause.heldInTerm = world.cluster.term();
                });
            case ENDING -> atStage(record.getEnding().getStageId(), pause -> pause.ending = true);
            case CANCELLED -> cancelled(pauses.get(record.getCancelled().getOperationId()));
            case ENDED -> record.getEnded().getConclusionsList().forEach(this::concluded);
            default -> {}
        }
    }

    private void atStage(long stageId, Consumer<Pause> change) {
        pauses.values().stream().filter(pause -> pause.stageId == stageId).forEach(change);
    }

    private void joined(Worker worker) {
        roster.add(worker);
        for (Pause pause : pauses.values()) {
            if (pause.stageId != 0 && !pause.ending && pause.selects(worker) && !pause.originals.contains(worker)) {
                pause.latecomers.add(worker);
            }
        }
    }

    private void removed(Removed removed) {
        Worker worker = world.workers.get(removed.getInstanceId());
        roster.remove(worker);
        if (removed.getLeft()) {
            takenForGone.add(worker);
            world.reached.add(Situation.WORKER_LEFT);
        } else if (worker.isAlive()) {
            world.reached.add(Situation.LIVE_WORKER_FORGOTTEN);
        }
    }

    private void began(long stageId, Began began) {
        Pause pause = pauses.get(began.getOperationIds(0));
        if (pause != null) {
            pause.stageId = stageId;
            pause.originals.clear();
            pause.latecomers.clear();
            roster.stream()
                    .filter(worker -> pause.selects(worker)
                            && !began.getIgnoredInstanceIdsList().contains(worker.instanceId))
                    .forEach(pause.originals::add);
            if (began.getIgnoredInstanceIdsCount() > 0) {
                world.reached.add(Situation.LOST_WORKER_IGNORED);
            }
        }
    }

    private static void cancelled(Pause pause) {
        if (pause != null && !pause.ending) {
            pause.ending = true;
            pause.cancelledFirst = true;
        }
    }

    private void concluded(Conclusion conclusion) {
        switch (conclusion.getVerdict()) {
            case "intact" -> checkIntact(conclusion.getOperationId(), pauses.get(conclusion.getOperationId()));
            case "broken" ->
                world.reached.add(
                        conclusion.getStatus() == Status.CANCELLED
                                ? Situation.PAUSE_CANCELLED
                                : Situation.PAUSE_BROKEN);
            case "unconfirmed" -> world.reached.add(Situation.PAUSE_UNCONFIRMED);
            case "aborted" -> world.reached.add(Situation.PAUSE_ABORTED);
            default -> {}
        }
    }

    private void checkIntact(long id, Pause pause) {
        if (pause.releasedAt == Long.MAX_VALUE || pause.cancelledFirst) {
            throw P2.broken("pause " + id + " is called intact, but no caller's release ended it");
        }
        for (Worker worker : Stream.concat(pause.originals.stream(), pause.latecomers.stream())
                .toList()) {
            workBetween(worker, pause.spec.getGatesList(), pause.heldAt, pause.releasedAt)
                    .ifPresent(stay -> {
                        throw P2.broken("pause " + id + " is called intact, but work entered " + stay.gate + " on "
                                + worker + " at " + Timeline.seconds(stay.from) + ", before the release");
                    });
            if (killedAt.getOrDefault(worker, Long.MAX_VALUE) < pause.releasedAt) {
                throw P2.broken("pause " + id + " is called intact, but " + worker + " died without a word");
            }
            if (!worker.isAlive() && !killedAt.containsKey(worker)) {
                world.reached.add(Situation.INTACT_WITH_A_WORKER_THAT_EXITED);
            }
        }
        world.reached.add(
                pause.heldInTerm == world.cluster.term() ? Situation.PAUSE_INTACT : Situation.INTACT_ACROSS_A_FAILOVER);
        if (!pause.latecomers.isEmpty()) {
            world.reached.add(Situation.INTACT_WITH_A_LATECOMER);
        }
    }
}
