package io.fleetpoint.simulation;

import io.fleetpoint.coordinator.log.Spec;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One stop of the fleet, as the oracles see it: whom it must hold, who holds it, and what ended it. */
final class ObservedSafepoint {
    final Spec spec;
    final KnownWorkers known;
    final long beganAt;

    /** Lost workers that the request said to leave out. */
    final Set<SimulatedWorker> waived = new HashSet<>();

    /** Latecomers that another safepoint wanted too. A worker can hold only one. */
    final Set<SimulatedWorker> contested = new HashSet<>();

    final Set<ObservedHold> holders = new LinkedHashSet<>();

    /** The holders of the last pause of this name whose release by name must not be taken for one of this pause's. */
    final Set<ObservedHold> leftovers = new HashSet<>();

    long heldAt = Long.MAX_VALUE;
    long heldInTerm;
    int releasesByName;

    /** It counted a release by name that was not one of its holders'. */
    boolean miscounted;

    /** Nothing could tell that release from a holder's, so it may end early, as if an operator had released it. */
    boolean releasedByAStranger;

    boolean cancelAsked;
    boolean cancelled;
    boolean expired;
    boolean ended;

    ObservedSafepoint(Spec spec, KnownWorkers known, long beganAt) {
        this.spec = spec;
        this.known = known;
        this.beganAt = beganAt;
    }

    boolean isPause() {
        return spec.getType().equals("pause");
    }

    boolean wasHeld() {
        return heldAt != Long.MAX_VALUE;
    }

    boolean hasLapsed() {
        return cancelled || expired;
    }

    boolean wasReleased() {
        return releasedByAStranger || holders.stream().allMatch(hold -> hold.releasedInTime);
    }

    List<String> gates() {
        return spec.getGatesList();
    }

    boolean wants(SimulatedWorker worker) {
        return !waived.contains(worker)
                && (spec.getSelector().equals("*") || spec.getSelector().equals("app=" + worker.app));
    }

    /** The workers that a yes about the time up to then speaks for. */
    List<SimulatedWorker> workersUpTo(long time) {
        return known.between(beganAt, time).stream().filter(this::wants).toList();
    }
}
