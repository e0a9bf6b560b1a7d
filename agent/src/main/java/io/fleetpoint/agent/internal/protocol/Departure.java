package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.internal.gate.Barrier;
import io.fleetpoint.proto.link.Goodbye;
import org.jspecify.annotations.Nullable;

/**
 * How an agent leaves: with its JVM, or by {@code close()}. Either way it first shuts its gates for good and lets
 * them empty, so that its last word is true.
 */
final class Departure {
    /** How long a closed agent tries to get its last word to a leader. */
    static final long PATIENCE_NANOS = 3_000_000_000L;

    /** How long a halting JVM waits for the work inside its gates. */
    private static final long HALT_DRAIN_NANOS = 50_000_000;

    private enum Stage {
        STAYING,
        DRAINING,
        TAKING_LEAVE,
        GONE
    }

    private final Barrier barrier;
    private final Session session;
    private final Holds holds;
    private final HookLane hooks;
    private Stage stage = Stage.STAYING;
    private @Nullable Long haltingNanos;
    private long goodbyeNanos;

    Departure(Barrier barrier, Session session, Holds holds, HookLane hooks) {
        this.barrier = barrier;
        this.session = session;
        this.holds = holds;
        this.hooks = hooks;
    }

    void sayGoodbye() {
        sayGoodbye(Goodbye.Finality.LINGERING);
    }

    private void sayGoodbye(Goodbye.Finality finality) {
        long sealedId = holds.vouchedId();
        session.sayGoodbye(sealedId != 0 && barrier.refuseSealedForGood() ? sealedId : 0, finality);
    }

    void close() {
        barrier.refuseAllForGood();
        drain();
    }

    void halt(long nowNanos) {
        barrier.holdAllForGood();
        haltingNanos = nowNanos;
        drain();
    }

    private void drain() {
        if (stage == Stage.STAYING) {
            stage = Stage.DRAINING;
        }
    }

    boolean hasDrained() {
        return stage == Stage.TAKING_LEAVE || stage == Stage.GONE;
    }

    boolean isGone() {
        return stage == Stage.GONE;
    }

    void advance(long nowNanos) {
        if (stage == Stage.DRAINING) {
            sayLastWordIfDue(nowNanos);
        }
        // A JVM that halts with work inside keeps its link, whose end tells the leader that it has.
        if (stage == Stage.TAKING_LEAVE
                && haltingNanos == null
                && (session.goodbyeWasHeard()
                        || !session.everConnected()
                        || nowNanos - goodbyeNanos >= PATIENCE_NANOS)) {
            stage = Stage.GONE;
            session.drop("the agent was closed");
            holds.giveUp(nowNanos);
            holds.advance(nowNanos);
        }
    }

    private void sayLastWordIfDue(long nowNanos) {
        boolean idle = barrier.isIdle();
        if (idle) {
            // No call can get in any more, so a hold need not wait for its second round.
            holds.sealNow();
            holds.advance(nowNanos);
        }
        boolean outOfTime = haltingNanos != null && nowNanos - haltingNanos >= HALT_DRAIN_NANOS;
        if ((idle && hooks.isIdle()) || outOfTime) {
            sayGoodbye(idle ? Goodbye.Finality.EMPTY_FOR_GOOD : Goodbye.Finality.HALTING);
            goodbyeNanos = nowNanos;
            stage = Stage.TAKING_LEAVE;
        }
    }
}
