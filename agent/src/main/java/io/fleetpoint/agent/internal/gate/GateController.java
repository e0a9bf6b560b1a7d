package io.fleetpoint.agent.internal.gate;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.proto.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may enter the gates of one agent whenever that is not simply everyone. Under one lock it closes gates,
 * counts the passes inside them, and admits, queues or refuses new work.
 *
 * <h2>Memory ordering: why no work slips through a closed gate</h2>
 *
 * <p>Entering an open gate takes no lock. The working thread first marks a {@link PassSlot} in the {@link PassTable} as
 * live, and then reads its gate's {@code slowPathFlag}. The thread that closes gates does the opposite: it first raises
 * their flags, and then scans the table and counts every live slot. All four accesses are volatile, so all threads see
 * them in one order, and at least one of the two reads comes after the other thread's write. Either the scan finds the
 * slot, or the work sees the flag, or both. It cannot happen that each misses the other.
 *
 * <p>Work that the scan finds and that did not see the flag is inside, and the drain waits for it. Work that sees the
 * flag suspends its slot before it runs any of the application's code, which takes it out of the count if the scan had
 * found it, and then calls {@link #arrive}.
 *
 * <p>Leaving needs no second handshake. It is one compare-and-set of the slot from live to free, and the scan counts a
 * slot by a compare-and-set from live to counted, so only one of them succeeds. If the scan won, the work leaves under
 * the lock and lowers the count. Either way its writes happen before the gate is reported empty.
 *
 * <p>Once the gates are sealed, they admit only work that is nested in, or forked from, a pass that is already counted.
 * A count of zero therefore stays zero until the gates open.
 *
 * <h2>Pacing the backlog</h2>
 *
 * <p>When gates open while work waits at one that has a release pace, every gate with a pace stays on the slow path and
 * admits only that many passes at a time, until none of them has a backlog. The requests that one gate lets in
 * therefore cannot swamp the pool behind the next.
 */
final class GateController {
    /** A service that cannot catch up must not queue for ever. */
    static final long LONGEST_PACING_NANOS = 120_000_000_000L;

    private final ReentrantLock lock = new BargingLock();
    private final PassTable table;
    private final GateSet.Listener listener;
    private final Set<Arrival> waiters = new LinkedHashSet<>();

    /** The gates that have ever admitted work. Any other has its flag up, so that its first work comes here. */
    private final Set<LocalGate> used = new LinkedHashSet<>();

    private final Map<String, Long> firstWorkNanos = new LinkedHashMap<>();

    private final Set<LocalGate> waitedAt = new LinkedHashSet<>();
    private final Set<ClosedGates> sealedForGood = new HashSet<>();
    private @Nullable ClosedGates closedGates;
    private ClosedGates latest = new ClosedGates(List.of(), false);
    private boolean refusingAll;
    private boolean blockingAll;
    private volatile boolean pacing;
    private long pacingSinceNanos;

    GateController(PassTable table, GateSet.Listener listener) {
        this.table = table;
        this.listener = listener;
    }

    /** Closes these gates in place of those that are closed now. Null opens them all. */
    void replace(@Nullable ClosedGates next) {
        change(() -> {
            closedGates = next;
            pacing = hasPacedBacklog();
            pacingSinceNanos = table.nowNanos();
            used.forEach(this::updateFlag);
            table.forEach(this::recount);
            if (next != null) {
                latest = next;
            }
        });
    }

    void seal() {
        lock.lock();
        try {
            if (closedGates != null) {
                closedGates.sealed = true;
            }
        } finally {
            lock.unlock();
        }
    }

    void refuseAllForGood() {
        change(() -> {
            refusingAll = true;
            used.forEach(this::updateFlag);
        });
    }

    void blockAllForGood() {
        change(() -> {
            blockingAll = true;
            used.forEach(this::updateFlag);
        });
    }

    boolean refuseSealedForGood() {
        boolean sealed = locked(() -> {
            if (closedGates == null || !closedGates.isSealedAndEmpty()) {
                return false;
            }
            sealedForGood.add(closedGates);
            return true;
        });
        change(() -> {});
        return sealed;
    }

    /**
     * Admits waiting work in place of paced passes that have stayed too long, and ends the pacing when its time is up or it is stuck.
     */
    void tick() {
        if (!pacing) {
            return;
        }
        if (locked(() -> table.nowNanos() - pacingSinceNanos >= LONGEST_PACING_NANOS
                || waitedAt.stream().anyMatch(gate -> isOpen(gate) && gate.backlog.isStalled(table.nowNanos())))) {
            change(this::endPacing);
        } else {
            locked(() -> List.copyOf(waitedAt)).forEach(this::letNextIn);
        }
    }

    void setSampler(LocalGate gate, @Nullable TrafficSampler sampler) {
        lock.lock();
        try {
            gate.sampler = sampler;
            gate.slowPathFlag = gate.barred || sampler != null;
        } finally {
            lock.unlock();
        }
    }

    boolean closedGatesMatch(Predicate<ClosedGates> test) {
        return locked(() -> closedGates != null && test.test(closedGates));
    }

    <T> T fromLatest(Function<ClosedGates, T> read) {
        return locked(() -> read.apply(latest));
    }

    boolean everAdmitted(Collection<String> gates) {
        return locked(() -> used.stream().anyMatch(gate -> Names.covers(gates, gate.name())));
    }

    Map<String, Long> nanosSinceFirstWork() {
        Map<String, Long> ages = locked(() -> new LinkedHashMap<>(firstWorkNanos));
        ages.replaceAll((gate, firstNanos) -> table.nowNanos() - firstNanos);
        return ages;
    }

    /**
     * Admits, queues or refuses the work.
     *
     * @param parentPhase gives the phase of the pass that the work is nested in or forked from; it is read under the
     *     lock
     */
    ArrivalOutcome arrive(Arrival arrival, IntSupplier parentPhase) {
        lock.lock();
        try {
            if (decide(arrival, parentPhase.getAsInt())) {
                return arrival.outcome;
            }
            // Rule no-wait-never-queues: tryEnter, fork and attach must return at once, so they are refused instead.
            if (arrival.kind == Arrival.Kind.NO_WAIT) {
                refuse(arrival, ArrivalOutcome.GAVE_UP);
            } else if (arrival.kind == Arrival.Kind.MAY_WAIT && arrival.gate.backlog.isAtLimit()) {
                refuse(arrival, ArrivalOutcome.LIMIT_REACHED);
            } else {
                waiters.add(arrival);
                waitedAt.add(arrival.gate);
                arrival.gate.backlog.add(arrival);
                arrival.queued = true;
                arrival.awaitsTurn = isOpen(arrival.gate) && !blockingAll;
                latest.waited++;
            }
            return arrival.outcome;
        } finally {
            lock.unlock();
        }
    }

    /** Refuses waiting work that has given up, unless it has already been admitted or refused. */
    void withdraw(Arrival arrival, ArrivalOutcome why) {
        lock.lock();
        try {
            if (waiters.remove(arrival)) {
                dequeue(arrival);
                latest.waited -= why == ArrivalOutcome.NO_CAPACITY ? 1 : 0;
                refuse(arrival, why);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Moves a pass from inside its gate to a phase outside. False if it was not inside. */
    boolean stepOut(PassSlot slot, long generation, int to) {
        if (slot.move(generation, PassSlot.LIVE, to)) {
            return true;
        }
        boolean drained;
        LocalGate pacedGate;
        lock.lock();
        try {
            int phase = slot.phase(generation);
            pacedGate = phase == PassSlot.PACED && pacing ? slot.gate : null;
            if (!PassSlot.isInside(phase) || !slot.move(generation, phase, to)) {
                return false;
            }
            drained = PassSlot.isCounted(phase) && requireNonNull(closedGates).left(phase);
        } finally {
            lock.unlock();
        }
        if (drained) {
            listener.drainChanged();
        }
        if (pacedGate != null) {
            letNextIn(pacedGate);
        }
        return true;
    }

    <T extends @Nullable Object> T locked(Supplier<T> read) {
        lock.lock();
        try {
            return read.get();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Changes the rules and decides again about all waiting work. A waiter is admitted here, before its thread wakes,
     * so the next pause counts it as inside. Back-to-back pauses therefore cannot starve it.
     */
    private void change(Runnable rules) {
        ArrayList<Arrival> decided = new ArrayList<>();
        lock.lock();
        try {
            ClosedGates before = latest;
            rules.run();
            decided.ensureCapacity(waiters.size());
            for (Iterator<Arrival> queue = waiters.iterator(); queue.hasNext(); ) {
                Arrival waiter = queue.next();
                if (decide(waiter, waiter.bestPhase())) {
                    queue.remove();
                    dequeue(waiter);
                    decided.add(waiter);
                }
            }
            endPacingIfDone();
            if (latest != before) {
                latest.waited = waiters.size();
            }
        } finally {
            lock.unlock();
            wake(decided);
        }
    }

    private void letNextIn(LocalGate gate) {
        ArrayList<Arrival> decided = new ArrayList<>();
        lock.lock();
        try {
            for (Arrival next = gate.backlog.first(); next != null; next = gate.backlog.first()) {
                decided.ensureCapacity(decided.size() + 1);
                if (!decide(next, next.bestPhase())) {
                    break;
                }
                decided.add(next);
                waiters.remove(next);
                dequeue(next);
            }
            endPacingIfDone();
        } finally {
            lock.unlock();
            wake(decided);
        }
    }

    private void dequeue(Arrival waiter) {
        waiter.gate.backlog.remove(waiter);
        if (waiter.gate.backlog.size() == 0) {
            waitedAt.remove(waiter.gate);
        }
    }

    private boolean hasPacedBacklog() {
        return !waitedAt.isEmpty() && waitedAt.stream().anyMatch(gate -> gate.backlog.pace > 0 && isOpen(gate));
    }

    private void endPacingIfDone() {
        if (pacing && waitedAt.stream().noneMatch(this::isOpen)) {
            endPacing();
        }
    }

    private void endPacing() {
        pacing = false;
        for (LocalGate gate : used) {
            gate.backlog.endPacing();
            updateFlag(gate);
        }
    }

    private boolean isOpen(LocalGate gate) {
        return closedGates == null || !closedGates.covers(gate);
    }

    /**
     * Allocates nothing, since these waiters have left the queue and nobody else will wake them if the heap is full.
     */
    private static void wake(List<Arrival> decided) {
        for (int i = 0; i < decided.size(); i++) {
            try {
                decided.get(i).wake.run();
            } catch (OutOfMemoryError e) {
                // A future could be neither completed nor failed. Those behind it may fare better.
            }
        }
    }

    private void updateFlag(LocalGate gate) {
        gate.barred = refusingAll
                || blockingAll
                || !isOpen(gate)
                || isSealedForGood(gate)
                || (pacing && gate.backlog.pace > 0);
        gate.slowPathFlag = gate.barred || gate.sampler != null;
    }

    private boolean isSealedForGood(LocalGate gate) {
        return !sealedForGood.isEmpty() && sealedForGood.stream().anyMatch(kept -> kept.covers(gate));
    }

    /**
     * Counts or uncounts one pass after the set of closed gates has changed. If a move fails, the pass has just left,
     * and the next work to take its slot will see the new flags.
     */
    private void recount(PassSlot slot) {
        long generation = slot.generation();
        int from = slot.phase(generation);
        if (!PassSlot.isInside(from)) {
            return;
        }
        if (closedGates != null && closedGates.covers(slot.gate)) {
            int to = closedGates.isCallFromDrainingGate(slot.header) ? PassSlot.COUNTED_CALL : PassSlot.COUNTED_OWN;
            if (slot.move(generation, from, to)) {
                closedGates.entered(to);
            }
        } else if (PassSlot.isCounted(from)) {
            slot.move(generation, from, PassSlot.LIVE);
        }
    }

    /** Admits or refuses the work and returns true, or returns false if it has to wait. */
    private boolean decide(Arrival arrival, int parentPhase) {
        // Rule inside-work-finishes: an agent that is closing still admits the nested work of a pass that is inside.
        if (isSealedForGood(arrival.gate) || (refusingAll && !PassSlot.isInside(parentPhase))) {
            refuse(arrival, ArrivalOutcome.SHUT);
        } else if (blockingAll && !PassSlot.isInside(parentPhase)) {
            return false;
        } else if (closedGates == null || !closedGates.covers(arrival.gate)) {
            if (!pacing || !arrival.obeysPace()) {
                // Rule other-gates-stay-open: work at a gate that is not closed goes in, and the drain does not count
                // it.
                admit(arrival, PassSlot.LIVE);
            } else if (arrival.gate.backlog.takeTurn(arrival, table.nowNanos())) {
                admit(arrival, PassSlot.PACED);
            } else {
                return false;
            }
        } else if (closedGates.isCallFromDrainingGate(arrival.slot.header)
                && (!closedGates.sealed || PassSlot.isCounted(parentPhase))) {
            admit(arrival, PassSlot.COUNTED_CALL);
        } else if (PassSlot.isCounted(parentPhase)) {
            // Rule nested-work-is-counted: only a pass that the drain waits for lets its thread into a closed gate, and
            // the drain then waits for the nested pass too.
            admit(arrival, parentPhase);
        } else if (refusingAll) {
            refuse(arrival, ArrivalOutcome.SHUT);
        } else {
            return false;
        }
        return true;
    }

    private void admit(Arrival arrival, int phase) {
        if (!used.contains(arrival.gate)) {
            firstWorkNanos.put(arrival.gate.name(), table.nowNanos());
            used.add(arrival.gate);
            updateFlag(arrival.gate);
        }
        // The move fails if another thread closed the pass while it was suspended.
        if (arrival.slot.move(arrival.generation, PassSlot.SUSPENDED, phase)) {
            arrival.slot.sinceNanos = table.nowNanos();
            if (closedGates != null) {
                closedGates.entered(phase);
            }
        }
        arrival.outcome = ArrivalOutcome.ADMITTED;
    }

    private void refuse(Arrival arrival, ArrivalOutcome why) {
        int to = arrival.kind == Arrival.Kind.RETURNING ? PassSlot.REFUSED : PassSlot.FREE;
        arrival.slot.move(arrival.generation, PassSlot.SUSPENDED, to);
        // Work that only asked whether it may enter has not failed: a health check does so all through a pause.
        if (arrival.kind != Arrival.Kind.NO_WAIT) {
            arrival.gate.refusedTotal++;
            if (closedGates != null && closedGates.covers(arrival.gate)) {
                closedGates.refused++;
            }
        }
        arrival.outcome = why;
    }
}
