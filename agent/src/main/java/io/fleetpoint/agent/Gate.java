package io.fleetpoint.agent;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A named place that work passes through, and where a pause can stop it. Safe for any number of threads.
 *
 * <p>A thread that holds a pass on a paused gate may always enter again, here or at any other gate of
 * the same agent, so nested work never blocks its own drain.
 *
 * <p>Hooks add up, at most 64 of each kind to a gate. They run in the order they were added, on a thread
 * of the agent's, with a timeout.
 */
public interface Gate {
    /** How much work may wait at a gate until {@link #waitingLimit} says otherwise. */
    int DEFAULT_WAITING_LIMIT = 10_000;

    /** The name by which a pause selects this gate. */
    String name();

    /**
     * Enters, waiting while the gate is paused.
     *
     * @throws GateClosedException if too much work is waiting, the agent has shut the gate for good, or the
     *     thread is interrupted while it waits (it stays interrupted)
     */
    Pass enter();

    /**
     * Enters on behalf of a call from another service. Implies {@link #acceptCalls}.
     *
     * @param header the call's {@link Pass#HEADER}; null or a malformed value counts as none
     */
    Pass enter(@Nullable String header);

    /** Enters if that needs no waiting. */
    Optional<Pass> tryEnter();

    /** As {@link #tryEnter()}, for a call with a header; see {@link #enter(String)}. */
    Optional<Pass> tryEnter(@Nullable String header);

    /**
     * Enters without blocking. The pass belongs to no thread. The future fails with {@link
     * GateClosedException} where {@link #enter()} would throw it. To give up, cancel this very future or use
     * its {@code orTimeout}: no pass is then left open.
     */
    CompletableFuture<Pass> enterAsync();

    /** As {@link #enterAsync()}, for a call with a header; see {@link #enter(String)}. */
    CompletableFuture<Pass> enterAsync(@Nullable String header);

    /** A {@link Pass#fork} of the calling thread's pass on this gate; empty if it holds none. */
    Optional<Pass> forkHeld();

    /** Whether the agent has no coordinator, so that this gate never pauses. */
    boolean isInert();

    /**
     * Declares that calls with {@link Pass#HEADER} arrive here, so that the agent lets them in until their
     * callers have drained. Call it at start-up: a pause that began earlier makes such calls wait.
     */
    Gate acceptCalls();

    /**
     * Sets how much work may wait here; more is refused. With 0, nothing waits. Work is also refused once the JVM has
     * too little memory left for it.
     */
    Gate waitingLimit(int limit);

    /**
     * Lets the backlog of a pause in only this many at a time, in arrival order, with new work queued behind it. Give
     * the size of the pool behind the gate. With 0, the default, all of it enters at once.
     */
    Gate releasePace(int atOnce);

    /**
     * Tells operators why pausing this gate may stop less than they expect. The first 200 characters show beside the
     * gate and in receipts, until another warning replaces them; an empty one clears them.
     */
    Gate warn(String warning);

    /**
     * Declares that work which belongs inside this gate gets past it. Until an empty reason clears that, a safepoint
     * that names the gate is refused with the first 200 characters of the reason, and one that is open is broken.
     */
    Gate incomplete(String reason);

    /** Adds slow work to do before anything is stopped. Throwing vetoes the operation. */
    Gate prepare(Hook hook);

    /** Adds a hook for the moment the gate closes, while work may still be inside. */
    Gate onClosing(Hook hook);

    /** Adds a hook for when the gate is sealed and empty, before the caller is told so. It must not enter. */
    Gate onPause(Hook hook);

    /** Adds a hook for the end of a safepoint, however it ends. It runs before the gate opens. */
    Gate onResume(ResumeHook hook);

    /** A step of a safepoint. A failure shows in the receipt. */
    @FunctionalInterface
    interface Hook {
        void run() throws Exception;
    }

    /** The last step of a safepoint. A failure shows in the receipt. */
    @FunctionalInterface
    interface ResumeHook {
        void run(Outcome outcome) throws Exception;
    }

    /** How a safepoint ended. */
    enum Outcome {
        /** Its caller released it, or its operation finished. */
        RELEASED,
        /** It was given up: the drain failed, or the leader changed before it was held. */
        ABORTED,
        /** A deadline passed before its release. */
        EXPIRED,
        /** Somebody cancelled it. */
        CANCELLED
    }
}
