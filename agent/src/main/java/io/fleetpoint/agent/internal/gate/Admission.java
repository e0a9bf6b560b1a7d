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
 * The slow path of all gates of one agent: under one lock, it closes them, counts what is inside and decides
 * who enters.
 *
 * <p>Work publishes its entry and then reads its gate's flag; a closer raises the flags and then scans the
 * entries. All four accesses are volatile, so the scan counts the work, or the work sees the flag, or both.
 * Work that sees the flag backs off and comes here. A sealed closure admits only on the strength of a pass
 * that it counts, so once its count is zero it stays zero.
 *
 * <p>When a closure ends with work waiting at a gate that has a pace, all such gates stay barred and let work in by
 * turns, until none has a backlog. So the requests let in at one gate cannot swamp the pool behind the next.
 */
final class Admission {
    /** A service that cannot catch up must not queue for ever. */
    static final long LONGEST_PACING_NANOS = 120_000_000_000L;

    private final ReentrantLock lock = new BargingLock();
    private final EntryTable table;
    private final Barrier.Listener listener;
    private final Set<Arrival> waiters = new LinkedHashSet<>();

    /** The gates that have ever admitted work. Any other has its flag up, so that its first work comes here. */
    private final Set<LocalGate> used = new LinkedHashSet<>();

    private final Map<String, Long> firstWorkNanos = new LinkedHashMap<>();

    private final Set<LocalGate> waitedAt = new LinkedHashSet<>();
    private final Set<Closure> sealedForGood = new HashSet<>();
    private @Nullable Closure closure;
    private Closure latest = new Closure(List.of(), false);
    private boolean refusingAll;
    private boolean holdingAll;
    private volatile boolean pacing;
    private long pacingSinceNanos;

    Admission(EntryTable table, Barrier.Listener listener) {
        this.table = table;
        this.listener = listener;
    }

    /** Puts another closure in force, or none. */
    void replace(@Nullable Closure next) {
        change(() -> {
            closure = next;
            pacing = hasPacedBacklog();
            pacingSinceNanos = table.nowNanos();
            used.forEach(this::setFlag);
            table.forEach(this::recount);
            if (next != null) {
                latest = next;
            }
        });
    }

    void seal() {
        lock.lock();
        try {
            if (closure != null) {
                closure.sealed = true;
            }
        } finally {
            lock.unlock();
        }
    }

    void refuseAllForGood() {
        change(() -> {
            refusingAll = true;
            used.forEach(this::setFlag);
        });
    }

    void holdAllForGood() {
        change(() -> {
            holdingAll = true;
            used.forEach(this::setFlag);
        });
    }

    boolean refuseSealedForGood() {
        boolean sealed = locked(() -> {
            if (closure == null || !closure.empty()) {
                return false;
            }
            sealedForGood.add(closure);
            return true;
        });
        change(() -> {});
        return sealed;
    }

    /** Lets work in for slots that have timed out, and ends the pacing when its time is up. */
    void tick() {
        if (!pacing) {
            return;
        }
        if (locked(() -> table.nowNanos() - pacingSinceNanos >= LONGEST_PACING_NANOS)) {
            change(this::endPacing);
        } else {
            locked(() -> List.copyOf(waitedAt)).forEach(this::letNextIn);
        }
    }

    void setWatch(LocalGate gate, @Nullable TrafficWatch watch) {
        lock.lock();
        try {
            gate.watch = watch;
            gate.flag = gate.barred || watch != null;
        } finally {
            lock.unlock();
        }
    }

    boolean closureIs(Predicate<Closure> test) {
        return locked(() -> closure != null && test.test(closure));
    }

    <T> T fromLatest(Function<Closure, T> read) {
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

    /** Admits, queues or refuses. The standing is that of the sponsoring passes, and is read under the lock. */
    Verdict arrive(Arrival arrival, IntSupplier standing) {
        lock.lock();
        try {
            if (decide(arrival, standing.getAsInt())) {
                return arrival.verdict;
            }
            if (arrival.kind == Arrival.Kind.IMPATIENT) {
                refuse(arrival, Verdict.GAVE_UP);
            } else if (arrival.kind == Arrival.Kind.PATIENT && arrival.gate.backlog.isCrowded()) {
                refuse(arrival, Verdict.CROWDED);
            } else {
                waiters.add(arrival);
                waitedAt.add(arrival.gate);
                arrival.gate.backlog.add(arrival);
                arrival.queued = true;
                arrival.awaitsTurn = isOpen(arrival.gate) && !holdingAll;
                latest.waited++;
            }
            return arrival.verdict;
        } finally {
            lock.unlock();
        }
    }

    /** Refuses waiting work that has given up, unless its verdict came first. */
    void withdraw(Arrival arrival, Verdict why) {
        lock.lock();
        try {
            if (waiters.remove(arrival)) {
                dequeue(arrival);
                latest.waited -= why == Verdict.NO_ROOM ? 1 : 0;
                refuse(arrival, why);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Moves a pass from inside its gate to a phase outside. False if it was not inside. */
    boolean stepOut(Entry entry, long ticket, int to) {
        if (entry.move(ticket, Entry.LIVE, to)) {
            return true;
        }
        boolean drained;
        LocalGate withFreeSlot;
        lock.lock();
        try {
            int phase = entry.phase(ticket);
            withFreeSlot = phase == Entry.PACED && pacing ? entry.gate : null;
            if (!Entry.isInside(phase) || !entry.move(ticket, phase, to)) {
                return false;
            }
            drained = Entry.isCounted(phase) && requireNonNull(closure).left(phase);
        } finally {
            lock.unlock();
        }
        if (drained) {
            listener.drainChanged();
        }
        if (withFreeSlot != null) {
            letNextIn(withFreeSlot);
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
     * Changes the rules and judges all waiting work again. Waiters are admitted here, on their behalf, so the
     * next closure counts them even if they have not woken yet: back-to-back pauses cannot starve them.
     */
    private void change(Runnable rules) {
        ArrayList<Arrival> decided = new ArrayList<>();
        lock.lock();
        try {
            Closure before = latest;
            rules.run();
            decided.ensureCapacity(waiters.size());
            for (Iterator<Arrival> queue = waiters.iterator(); queue.hasNext(); ) {
                Arrival waiter = queue.next();
                if (decide(waiter, waiter.standing())) {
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
                if (!decide(next, next.standing())) {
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
        if (pacing && !hasPacedBacklog()) {
            endPacing();
        }
    }

    private void endPacing() {
        pacing = false;
        for (LocalGate gate : used) {
            gate.backlog.endPacing();
            setFlag(gate);
        }
    }

    private boolean isOpen(LocalGate gate) {
        return closure == null || !closure.covers(gate);
    }

    /** These have left the queue, so even with a full heap this is their only chance. It allocates nothing itself. */
    private static void wake(List<Arrival> decided) {
        for (int i = 0; i < decided.size(); i++) {
            try {
                decided.get(i).wake.run();
            } catch (OutOfMemoryError e) {
                // A future could be neither completed nor failed. Those behind it may fare better.
            }
        }
    }

    private void setFlag(LocalGate gate) {
        gate.barred = refusingAll
                || holdingAll
                || !isOpen(gate)
                || isSealedForGood(gate)
                || (pacing && gate.backlog.pace > 0);
        gate.flag = gate.barred || gate.watch != null;
    }

    private boolean isSealedForGood(LocalGate gate) {
        return !sealedForGood.isEmpty() && sealedForGood.stream().anyMatch(kept -> kept.covers(gate));
    }

    /** A failed move means that the pass has left; whatever takes the entry next will see the flags. */
    private void recount(Entry entry) {
        long ticket = entry.ticket();
        int from = entry.phase(ticket);
        if (!Entry.isInside(from)) {
            return;
        }
        if (closure != null && closure.covers(entry.gate)) {
            int to = closure.invites(entry.header) ? Entry.GUEST : Entry.COUNTED;
            if (entry.move(ticket, from, to)) {
                closure.entered(to);
            }
        } else if (Entry.isCounted(from)) {
            entry.move(ticket, from, Entry.LIVE);
        }
    }

    /** Gives the arrival its verdict, or returns false if it has to wait. */
    private boolean decide(Arrival arrival, int standing) {
        if (isSealedForGood(arrival.gate) || (refusingAll && !Entry.isInside(standing))) {
            refuse(arrival, Verdict.SHUT);
        } else if (holdingAll && !Entry.isInside(standing)) {
            return false;
        } else if (closure == null || !closure.covers(arrival.gate)) {
            if (!pacing || !arrival.keepsPace()) {
                admit(arrival, Entry.LIVE);
            } else if (arrival.gate.backlog.takeTurn(arrival, table.nowNanos())) {
                admit(arrival, Entry.PACED);
            } else {
                return false;
            }
        } else if (closure.invites(arrival.entry.header) && (!closure.sealed || Entry.isCounted(standing))) {
            admit(arrival, Entry.GUEST);
        } else if (Entry.isCounted(standing)) {
            admit(arrival, standing);
        } else if (refusingAll) {
            refuse(arrival, Verdict.SHUT);
        } else {
            return false;
        }
        return true;
    }

    private void admit(Arrival arrival, int phase) {
        if (!used.contains(arrival.gate)) {
            firstWorkNanos.put(arrival.gate.name(), table.nowNanos());
            used.add(arrival.gate);
            setFlag(arrival.gate);
        }
        // The move fails if another thread closed the pass while it was suspended.
        if (arrival.entry.move(arrival.ticket, Entry.SUSPENDED, phase)) {
            arrival.entry.sinceNanos = table.nowNanos();
            if (closure != null) {
                closure.entered(phase);
            }
        }
        arrival.verdict = Verdict.ADMITTED;
    }

    private void refuse(Arrival arrival, Verdict why) {
        int to = arrival.kind == Arrival.Kind.RETURNING ? Entry.REFUSED : Entry.FREE;
        arrival.entry.move(arrival.ticket, Entry.SUSPENDED, to);
        // Work that only asked whether it may enter has not failed: a health check does so all through a pause.
        if (arrival.kind != Arrival.Kind.IMPATIENT) {
            arrival.gate.refusedTotal++;
            if (closure != null && closure.covers(arrival.gate)) {
                closure.refused++;
            }
        }
        arrival.verdict = why;
    }
}
