package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Pass;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The ways in and out of a gate, as the working thread goes them. Each way in publishes a live entry, then
 * reads the gate's flag, and only if that is up backs off and asks {@link Admission}.
 *
 * <p>It deals in entries and tickets: a pass's handle never reaches a call that the compiler might not
 * inline, so that escape analysis can remove it.
 */
final class Entrance {
    private final EntryTable table;
    private final Admission admission;
    private final Executor executor;
    private final WaitingRoom room;
    private final VirtualWaker waker;

    Entrance(EntryTable table, Admission admission, Executor executor, WaitingRoom room) {
        this.room = room;
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        this.waker = new VirtualWaker();
    }

    Entry enter(LocalGate gate, @Nullable Header header) {
        Entry entry = table.holder().publish(gate, header);
        if (gate.flag && isBarred(gate, entry, true)) {
            await(backOff(gate, entry, entry.ticket(), Arrival.Kind.PATIENT));
        }
        return entry;
    }

    @Nullable
    Entry tryEnter(LocalGate gate, @Nullable Header header) {
        Entry entry = table.holder().publish(gate, header);
        if (gate.flag && isBarred(gate, entry, false)) {
            Arrival arrival = backOff(gate, entry, entry.ticket(), Arrival.Kind.IMPATIENT);
            return admission.arrive(arrival, this::threadStanding) == Verdict.ADMITTED ? entry : null;
        }
        return entry;
    }

    CompletableFuture<Pass> enterAsync(LocalGate gate, @Nullable Header header) {
        Entry entry = table.publish(null, gate, Header.union(header, threadHeader()));
        long ticket = entry.ticket();
        if (!gate.flag || !isBarred(gate, entry, true)) {
            return CompletableFuture.completedFuture(new EntryPass(gate, entry, ticket, true));
        }
        Arrival arrival = backOff(gate, entry, ticket, Arrival.Kind.PATIENT);
        CompletableFuture<Pass> future = new CompletableFuture<>();
        arrival.wake = () -> completeElsewhere(arrival, future);
        if (admission.arrive(arrival, this::threadStanding) == Verdict.WAITING) {
            Runnable seat = seat(arrival, false);
            var unused = future.whenComplete((pass, failure) -> {
                admission.withdraw(arrival, Verdict.GAVE_UP);
                seat.run();
            });
            if (arrival.verdict == Verdict.NO_ROOM) {
                complete(arrival, future);
            }
        } else {
            complete(arrival, future);
        }
        return future;
    }

    /** For work that has seen the flag. */
    private boolean isBarred(LocalGate gate, Entry entry, boolean patient) {
        TrafficWatch watch = gate.watch;
        if (watch != null) {
            watch.arrived(gate, entry, patient);
        }
        return gate.barred;
    }

    /** Finds queued work a seat, and returns what gives it back. Without one, new work is refused. */
    private Runnable seat(Arrival arrival, boolean blocksThread) {
        Runnable giveBack = null;
        try {
            giveBack = room.seat(blocksThread);
        } catch (RuntimeException | OutOfMemoryError e) {
            // The work is in the queue, so it must get a verdict rather than an exception.
        }
        // New arrivals take each seat that a backlog gives up, and must not get it refused at the next gate.
        boolean hadSeat = arrival.awaitsTurn && arrival.blocked != null && arrival.blocked.isFromBacklog();
        if (giveBack == null && arrival.kind == Arrival.Kind.PATIENT && !hadSeat) {
            admission.withdraw(arrival, Verdict.NO_ROOM);
        }
        return giveBack == null ? Entrance::noSeat : giveBack;
    }

    private static void noSeat() {}

    /** Enters on the strength of an open pass, which spares it any wait. */
    Entry derive(LocalGate gate, Entry sponsor, long sponsorTicket, boolean attached) {
        Header header = sponsor.header;
        if (!Entry.isInside(sponsor.phase(sponsorTicket))) {
            throw notInside(gate);
        }
        Entry entry = attached ? table.holder().publish(gate, header) : table.publish(null, gate, header);
        if (gate.flag) {
            Arrival arrival = backOff(gate, entry, entry.ticket(), Arrival.Kind.IMPATIENT);
            if (admission.arrive(arrival, () -> sponsor.phase(sponsorTicket)) != Verdict.ADMITTED) {
                throw notInside(gate);
            }
        }
        return entry;
    }

    @Nullable
    Entry forkHeld(LocalGate gate) {
        Holder holder = table.findHolder();
        Entry held = holder == null ? null : holder.inside(gate);
        try {
            return held == null ? null : derive(gate, held, held.ticket(), false);
        } catch (IllegalStateException closedByAnotherThread) {
            return null;
        }
    }

    void leave(Entry entry, long ticket) {
        if (!entry.move(ticket, Entry.LIVE, Entry.FREE)) {
            leaveFromAnyPhase(entry, ticket);
        }
    }

    private void leaveFromAnyPhase(Entry entry, long ticket) {
        for (int phase = entry.phase(ticket);
                phase != Entry.FREE && phase != Entry.EVICTED;
                phase = entry.phase(ticket)) {
            if (Entry.isInside(phase)) {
                admission.stepOut(entry, ticket, Entry.FREE);
            } else {
                entry.move(ticket, phase, Entry.FREE);
            }
        }
    }

    /** A poll that saw the flag. */
    void checkpoint(LocalGate gate, Entry entry, long ticket) {
        int phase = entry.phase(ticket);
        TrafficWatch watch = gate.watch;
        if (phase != Entry.LIVE && phase != Entry.PACED && suspend(gate, entry, ticket)) {
            resume(gate, entry, ticket);
        } else if (watch != null) {
            watch.polled(entry);
        }
    }

    /** Steps out of the gate if the pass may yield. If so, {@link #resume} must follow. */
    boolean suspend(LocalGate gate, Entry entry, long ticket) {
        int phase = entry.phase(ticket);
        if (phase == Entry.REFUSED) {
            throw Verdict.SHUT.refusalAt(gate);
        }
        // Another thread cannot vouch that the pass's own thread has stopped.
        boolean foreign = entry.holder != null && entry.holder.thread != Thread.currentThread();
        if (!Entry.isInside(phase) || foreign || entry.header != null || threadHeader() != null) {
            return false;
        }
        return admission.stepOut(entry, ticket, Entry.SUSPENDED);
    }

    void resume(LocalGate gate, Entry entry, long ticket) {
        if (!entry.move(ticket, Entry.SUSPENDED, Entry.LIVE)) {
            return;
        }
        entry.sinceNanos = table.nowNanos();
        if (gate.flag) {
            await(backOff(gate, entry, ticket, Arrival.Kind.RETURNING));
        }
    }

    /** A scan may have counted the entry before its thread saw the flag; this takes that back. */
    private Arrival backOff(LocalGate gate, Entry entry, long ticket, Arrival.Kind kind) {
        admission.stepOut(entry, ticket, Entry.SUSPENDED);
        Arrival arrival = new Arrival(gate, entry, ticket, kind);
        Holder holder = table.findHolder();
        arrival.nested = holder != null && holder.inside(gate) != null;
        return arrival;
    }

    private void await(Arrival arrival) {
        Thread thread = Thread.currentThread();
        Runnable unpark = () -> LockSupport.unpark(thread);
        arrival.wake = VirtualWaker.isVirtual(thread) ? () -> wakeVirtual(arrival, unpark) : unpark;
        arrival.blocked = table.findHolder();
        Runnable seat = admission.arrive(arrival, this::threadStanding) == Verdict.WAITING
                ? seat(arrival, true)
                : Entrance::noSeat;
        boolean interrupted = false;
        while (arrival.verdict == Verdict.WAITING) {
            LockSupport.park(arrival.gate);
            interrupted |= Thread.interrupted();
            if (interrupted && arrival.kind == Arrival.Kind.PATIENT) {
                admission.withdraw(arrival, Verdict.INTERRUPTED);
            }
        }
        seat.run();
        if (interrupted) {
            thread.interrupt();
        }
        if (arrival.verdict != Verdict.ADMITTED) {
            throw arrival.verdict.refusalAt(arrival.gate);
        }
        if (arrival.queued && arrival.blocked != null) {
            arrival.blocked.admittedAfterWaiting(arrival);
        }
    }

    private void wakeVirtual(Arrival arrival, Runnable unpark) {
        if (arrival.entry.phase(arrival.ticket) == Entry.PACED) {
            waker.wake(unpark);
        } else {
            unpark.run();
        }
    }

    private void completeElsewhere(Arrival arrival, CompletableFuture<Pass> future) {
        try {
            executor.execute(() -> complete(arrival, future));
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            // Throwing would leave the waiters behind this one parked.
            leave(arrival.entry, arrival.ticket);
            future.completeExceptionally(Verdict.NO_THREAD.refusalAt(arrival.gate));
        }
    }

    private void complete(Arrival arrival, CompletableFuture<Pass> future) {
        if (arrival.verdict != Verdict.ADMITTED) {
            future.completeExceptionally(arrival.verdict.refusalAt(arrival.gate));
        } else if (!future.complete(new EntryPass(arrival.gate, arrival.entry, arrival.ticket, true))) {
            leave(arrival.entry, arrival.ticket);
        }
    }

    private int threadStanding() {
        Holder holder = table.findHolder();
        return holder == null ? Entry.FREE : holder.standing();
    }

    private @Nullable Header threadHeader() {
        Holder holder = table.findHolder();
        return holder == null ? null : holder.incoming();
    }

    private static IllegalStateException notInside(LocalGate gate) {
        return new IllegalStateException("this pass on gate " + gate.name()
                + " is closed or in a safe region; fork or attach only while it is inside");
    }
}
