package io.fleetpoint.simulation;

import static io.fleetpoint.simulation.Violation.Promise.P1;

import io.fleetpoint.coordinator.log.LogRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Whom one cluster must answer for. A worker is known from its join until an operator has it forgotten, whatever the
 * roster says. Nothing else needs to end that, since a worker that is really dead does no work.
 */
final class KnownWorkers {
    /** The five seconds that running agents get to find a new cluster, less the drift of its clock. */
    private static final long REDIAL_NANOS = 4900 * SimulatedTime.MILLI;

    private static final class Spell {
        final SimulatedWorker worker;
        final long from;
        long to = Long.MAX_VALUE;

        Spell(SimulatedWorker worker, long from) {
            this.worker = worker;
            this.from = from;
        }
    }

    private final World world;
    private final List<Spell> spells = new ArrayList<>();
    private final Set<SimulatedWorker> takenForGone = new HashSet<>();
    private final Map<SimulatedWorker, Long> joinedAt = new HashMap<>();
    private String clusterId = "";

    KnownWorkers(World world) {
        this.world = world;
    }

    /** For the cluster that starts on this one's emptied directories. */
    KnownWorkers successor() {
        KnownWorkers next = new KnownWorkers(world);
        long now = world.time.now();
        between(now, now).forEach(worker -> next.spells.add(new Spell(worker, now)));
        return next;
    }

    void committed(LogRecord record) {
        long now = world.time.now();
        if (record.hasLed() && clusterId.isEmpty()) {
            clusterId = record.getLed().getClusterId();
            spells.forEach(inherited -> inherited.to = now + REDIAL_NANOS);
        } else if (record.hasJoined()) {
            SimulatedWorker worker = world.workers.get(record.getJoined().getInstanceId());
            spells.add(new Spell(worker, now));
            joinedAt.put(worker, now);
        } else if (record.hasRemoved()) {
            SimulatedWorker worker = world.workers.get(record.getRemoved().getInstanceId());
            if (record.getRemoved().getLeft()) {
                if (worker.hasWorkInside()) {
                    throw P1.broken(worker + " has work inside, but leaves the roster as if it had ended");
                }
                takenForGone.add(worker);
                world.reached.add(worker.isDeparting() ? Situation.WORKER_LEFT : Situation.DEATH_WITNESSED);
            } else if (world.namesToForget.contains(worker.name)) {
                spells.stream().filter(spell -> spell.worker.equals(worker)).forEach(s -> s.to = Math.min(s.to, now));
                if (worker.isAlive()) {
                    world.reached.add(Situation.LIVE_WORKER_FORGOTTEN);
                }
            }
        }
    }

    /** Those that were known at some time between the two. */
    List<SimulatedWorker> between(long from, long to) {
        return spells.stream()
                .filter(spell -> spell.from < to && spell.to > from)
                .map(spell -> spell.worker)
                .distinct()
                .toList();
    }

    /** When it last joined, or never. */
    long joinedAt(SimulatedWorker worker) {
        return joinedAt.getOrDefault(worker, Long.MAX_VALUE);
    }

    boolean wasTakenForGone(SimulatedWorker worker) {
        return takenForGone.contains(worker);
    }

    String clusterId() {
        return clusterId;
    }
}
