package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Pass;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a working thread does to enter a gate, fork a pass, yield and leave. Every way in publishes a live slot, then
 * reads the gate's flag, and asks {@link GateController} only if the flag is raised. That class explains why this order
 * is safe.
 *
 * <p>The methods take a slot and its generation instead of a {@link PassHandle}. The handle thus never reaches a call
 * that the compiler might not inline, and escape analysis can remove its allocation.
 */
final class PassLifecycle {
    private final PassTable table;
    private final GateController controller;
    private final Executor executor;
    private final WaitingResources resources;
    private final VirtualThreadWaker waker;

    PassLifecycle(PassTable table, GateController controller, Executor executor, WaitingResources resources) {
        this.resources = resources;
        this.table = table;
        this.controller = controller;
        this.executor = executor;
        this.waker = new VirtualThreadWaker();
    }

    PassSlot enter(LocalGate gate, @Nullable PassHeader header) {
        PassSlot slot = table.threadPasses().publish(gate, header);
        if (gate.slowPathFlag && isBarred(gate, slot, true)) {
            await(backOff(gate, slot, slot.generation(), Arrival.Kind.MAY_WAIT));
        }
        return slot;
    }

    @Nullable
    PassSlot tryEnter(LocalGate gate, @Nullable PassHeader header) {
        PassSlot slot = table.threadPasses().publish(gate, header);
        if (gate.slowPathFlag && isBarred(gate, slot, false)) {
            Arrival arrival = backOff(gate, slot, slot.generation(), Arrival.Kind.NO_WAIT);
            return controller.arrive(arrival, this::bestPhaseOfThread) == ArrivalOutcome.ADMITTED ? slot : null;
        }
        return slot;
    }

    CompletableFuture<Pass> enterAsync(LocalGate gate, @Nullable PassHeader header) {
        PassSlot slot = table.publish(null, gate, PassHeader.union(header, threadHeader()));
        long generation = slot.generation();
        if (!gate.slowPathFlag || !isBarred(gate, slot, true)) {
            return CompletableFuture.completedFuture(new PassHandle(gate, slot, generation, true));
        }
        Arrival arrival = backOff(gate, slot, generation, Arrival.Kind.MAY_WAIT);
        CompletableFuture<Pass> future = new CompletableFuture<>();
        arrival.wake = () -> completeElsewhere(arrival, future);
        if (controller.arrive(arrival, this::bestPhaseOfThread) == ArrivalOutcome.WAITING) {
            Runnable reservation = reserveResources(arrival, false);
            var unused = future.whenComplete((pass, failure) -> {
                controller.withdraw(arrival, ArrivalOutcome.GAVE_UP);
                reservation.run();
            });
            if (arrival.outcome == ArrivalOutcome.NO_CAPACITY) {
                complete(arrival, future);
            }
        } else {
            complete(arrival, future);
        }
        return future;
    }

    /**
     * Tells the two reasons for a raised flag apart: the gate is barred, or a forecast is only counting its traffic.
     */
    private boolean isBarred(LocalGate gate, PassSlot slot, boolean mayWait) {
        TrafficSampler sampler = gate.sampler;
        if (sampler != null && mayWait) {
            sampler.arrived(gate, slot);
        }
        return gate.barred;
    }

    /**
     * Reserves memory and a spare thread for queued work, and returns what releases them. If there are none, new work
     * is refused.
     */
    private Runnable reserveResources(Arrival arrival, boolean blocksThread) {
        Runnable giveBack = null;
        try {
            giveBack = resources.reserve(blocksThread);
        } catch (RuntimeException | Error e) {
            // The work is in the queue, so it must be withdrawn below; an exception would leave it there.
        }
        // Work that was just let in from a backlog is not refused at its next gate, although new arrivals have probably
        // taken the reservation that it gave up.
        boolean hadReservation = arrival.awaitsTurn && arrival.blocked != null && arrival.blocked.isFromBacklog();
        if (giveBack == null && arrival.kind == Arrival.Kind.MAY_WAIT && !hadReservation) {
            controller.withdraw(arrival, ArrivalOutcome.NO_CAPACITY);
        }
        return giveBack == null ? PassLifecycle::releaseNothing : giveBack;
    }

    private static void releaseNothing() {}

    /** Makes a second pass from an open one, for {@code fork} and {@code attach}. It never waits. */
    PassSlot derive(LocalGate gate, PassSlot parent, long parentGeneration, boolean attached) {
        PassHeader header = parent.header;
        if (!PassSlot.isInside(parent.phase(parentGeneration))) {
            throw notInside(gate);
        }
        PassSlot slot = attached ? table.threadPasses().publish(gate, header) : table.publish(null, gate, header);
        if (gate.slowPathFlag) {
            Arrival arrival = backOff(gate, slot, slot.generation(), Arrival.Kind.NO_WAIT);
            if (controller.arrive(arrival, () -> parent.phase(parentGeneration)) != ArrivalOutcome.ADMITTED) {
                throw notInside(gate);
            }
        }
        return slot;
    }

    @Nullable
    PassSlot forkHeld(LocalGate gate) {
        ThreadPasses owner = table.findThreadPasses();
        PassSlot held = owner == null ? null : owner.inside(gate);
        try {
            return held == null ? null : derive(gate, held, held.generation(), false);
        } catch (IllegalStateException closedByAnotherThread) {
            return null;
        }
    }

    void leave(PassSlot slot, long generation) {
        if (!slot.move(generation, PassSlot.LIVE, PassSlot.FREE)) {
            leaveFromAnyPhase(slot, generation);
        }
    }

    private void leaveFromAnyPhase(PassSlot slot, long generation) {
        for (int phase = slot.phase(generation);
                phase != PassSlot.FREE && phase != PassSlot.EVICTED;
                phase = slot.phase(generation)) {
            if (PassSlot.isInside(phase)) {
                controller.stepOut(slot, generation, PassSlot.FREE);
            } else {
                slot.move(generation, phase, PassSlot.FREE);
            }
        }
    }

    /** Handles a poll that found the gate's flag raised. */
    void checkpoint(LocalGate gate, PassSlot slot, long generation) {
        int phase = slot.phase(generation);
        TrafficSampler sampler = gate.sampler;
        if (phase != PassSlot.LIVE && phase != PassSlot.PACED && suspend(gate, slot, generation)) {
            resume(gate, slot, generation);
        } else if (sampler != null) {
            sampler.polled(slot);
        }
    }

    /** Steps out of the gate if the pass may yield. If so, {@link #resume} must follow. */
    boolean suspend(LocalGate gate, PassSlot slot, long generation) {
        int phase = slot.phase(generation);
        if (phase == PassSlot.REFUSED) {
            throw ArrivalOutcome.SHUT.refusalAt(gate);
        }
        // Only a pass's own thread may yield it: that thread could still be working while another one polls.
        boolean foreign = slot.owner != null && slot.owner.thread != Thread.currentThread();
        if (!PassSlot.isInside(phase) || foreign || slot.header != null || threadHeader() != null) {
            return false;
        }
        return controller.stepOut(slot, generation, PassSlot.SUSPENDED);
    }

    void resume(LocalGate gate, PassSlot slot, long generation) {
        if (!slot.move(generation, PassSlot.SUSPENDED, PassSlot.LIVE)) {
            return;
        }
        slot.sinceNanos = table.nowNanos();
        if (gate.slowPathFlag) {
            await(backOff(gate, slot, generation, Arrival.Kind.RETURNING));
        }
    }

    /**
     * Suspends the slot of work that has seen the flag, and takes it out of the count if a scan had already found it.
     */
    private Arrival backOff(LocalGate gate, PassSlot slot, long generation, Arrival.Kind kind) {
        controller.stepOut(slot, generation, PassSlot.SUSPENDED);
        Arrival arrival = new Arrival(gate, slot, generation, kind);
        ThreadPasses owner = table.findThreadPasses();
        arrival.nested = owner != null && owner.inside(gate) != null;
        return arrival;
    }

    private void await(Arrival arrival) {
        Thread thread = Thread.currentThread();
        Runnable unpark = () -> LockSupport.unpark(thread);
        arrival.needsCarrier = VirtualThreadWaker.isVirtual(thread);
        arrival.wake = arrival.needsCarrier ? () -> wakeVirtual(arrival, unpark) : unpark;
        arrival.blocked = table.findThreadPasses();
        Runnable reservation = controller.arrive(arrival, this::bestPhaseOfThread) == ArrivalOutcome.WAITING
                ? reserveResources(arrival, true)
                : PassLifecycle::releaseNothing;
        boolean interrupted = false;
        while (arrival.outcome == ArrivalOutcome.WAITING) {
            LockSupport.park(arrival.gate);
            interrupted |= Thread.interrupted();
            if (interrupted && arrival.kind == Arrival.Kind.MAY_WAIT) {
                controller.withdraw(arrival, ArrivalOutcome.INTERRUPTED);
            }
        }
        arrival.needsCarrier = false;
        reservation.run();
        if (interrupted) {
            thread.interrupt();
        }
        if (arrival.outcome != ArrivalOutcome.ADMITTED) {
            throw arrival.outcome.refusalAt(arrival.gate);
        }
        if (arrival.queued && arrival.blocked != null) {
            arrival.blocked.admittedAfterWaiting(arrival);
        }
    }

    private void wakeVirtual(Arrival arrival, Runnable unpark) {
        if (arrival.slot.phase(arrival.generation) == PassSlot.PACED) {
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
            leave(arrival.slot, arrival.generation);
            future.completeExceptionally(ArrivalOutcome.NO_THREAD.refusalAt(arrival.gate));
        }
    }

    private void complete(Arrival arrival, CompletableFuture<Pass> future) {
        if (arrival.outcome != ArrivalOutcome.ADMITTED) {
            future.completeExceptionally(arrival.outcome.refusalAt(arrival.gate));
        } else if (!future.complete(new PassHandle(arrival.gate, arrival.slot, arrival.generation, true))) {
            leave(arrival.slot, arrival.generation);
        }
    }

    private int bestPhaseOfThread() {
        ThreadPasses owner = table.findThreadPasses();
        return owner == null ? PassSlot.FREE : owner.bestPhase();
    }

    private @Nullable PassHeader threadHeader() {
        ThreadPasses owner = table.findThreadPasses();
        return owner == null ? null : owner.incoming();
    }

    private static IllegalStateException notInside(LocalGate gate) {
        return new IllegalStateException("this pass on gate " + gate.name()
                + " is closed or in a safe region; fork or attach only while it is inside");
    }
}
