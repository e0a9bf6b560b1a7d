package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.internal.gate.GateSet;
import io.fleetpoint.proto.link.Goodbye;
import org.jspecify.annotations.Nullable;

/**
 * How an agent leaves the fleet, with its JVM or by {@code close()}. Either way it first shuts its gates for good and
 * waits for them to empty. Only then does it send the final goodbye, which takes it off the roster.
 */
final class ShutdownSequence {
    /** How long a closed agent tries to deliver its final goodbye to a leader. */
    static final long PATIENCE_NANOS = 3_000_000_000L;

    /** How long a halting JVM waits for the work inside its gates. */
    private static final long HALT_DRAIN_NANOS = 50_000_000;

    private enum State {
        RUNNING,
        DRAINING,
        SAYING_GOODBYE,
        GONE
    }

    private final GateSet gateSet;
    private final LinkSession session;
    private final SafepointDriver safepoints;
    private final HookQueue hooks;
    private State state = State.RUNNING;
    private @Nullable Long haltingNanos;
    private long goodbyeNanos;

    ShutdownSequence(GateSet gateSet, LinkSession session, SafepointDriver safepoints, HookQueue hooks) {
        this.gateSet = gateSet;
        this.session = session;
        this.safepoints = safepoints;
        this.hooks = hooks;
    }

    void sayGoodbye() {
        sayGoodbye(Goodbye.Finality.LINGERING);
    }

    private void sayGoodbye(Goodbye.Finality finality) {
        long sealedId = safepoints.provablySealedId();
        // Rule sealed-goodbye-is-final: gates for which a goodbye vouches never open again.
        session.sayGoodbye(sealedId != 0 && gateSet.refuseSealedForGood() ? sealedId : 0, finality);
    }

    void close() {
        gateSet.refuseAllForGood();
        drain();
    }

    void halt(long nowNanos) {
        gateSet.blockAllForGood();
        haltingNanos = nowNanos;
        drain();
    }

    private void drain() {
        if (state == State.RUNNING) {
            state = State.DRAINING;
        }
    }

    boolean hasDrained() {
        return state == State.SAYING_GOODBYE || state == State.GONE;
    }

    boolean isGone() {
        return state == State.GONE;
    }

    void advance(long nowNanos) {
        if (state == State.DRAINING) {
            sayFinalGoodbyeIfDue(nowNanos);
        }
        // A halting JVM keeps its link open. If work was still inside, the end of the link tells the leader that it has
        // halted.
        if (state == State.SAYING_GOODBYE
                && haltingNanos == null
                && (session.goodbyeWasHeard()
                        || !session.everConnected()
                        || nowNanos - goodbyeNanos >= PATIENCE_NANOS)) {
            state = State.GONE;
            session.drop("the agent was closed");
            // Rule resume-on-leaving: an agent that has left hears no RESUME, so it ends its safepoint by itself.
            safepoints.giveUp(nowNanos);
            safepoints.advance(nowNanos);
        }
    }

    private void sayFinalGoodbyeIfDue(long nowNanos) {
        // Rule last-word-when-empty: the agent says that it is empty for good only if no work is inside.
        boolean idle = gateSet.isIdle();
        if (idle) {
            // No call can get in any more, so an open safepoint need not wait for the leader's SEAL.
            safepoints.sealNow();
            safepoints.advance(nowNanos);
        }
        boolean outOfTime = haltingNanos != null && nowNanos - haltingNanos >= HALT_DRAIN_NANOS;
        if ((idle && hooks.isIdle()) || outOfTime) {
            sayGoodbye(idle ? Goodbye.Finality.EMPTY_FOR_GOOD : Goodbye.Finality.HALTING);
            goodbyeNanos = nowNanos;
            state = State.SAYING_GOODBYE;
        }
    }
}
