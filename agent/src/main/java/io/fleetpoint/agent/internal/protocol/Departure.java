package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.agent.internal.gate.Barrier;

/** How an agent leaves: with its JVM, or by {@code close()}. */
final class Departure {
    /** How long a closed agent tries to get its goodbye to a leader. */
    static final long PATIENCE_NANOS = 3_000_000_000L;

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
    private long goodbyeNanos;

    Departure(Barrier barrier, Session session, Holds holds, HookLane hooks) {
        this.barrier = barrier;
        this.session = session;
        this.holds = holds;
        this.hooks = hooks;
    }

    void sayGoodbye() {
        long sealedId = holds.sealedId();
        session.sayGoodbye(sealedId != 0 && barrier.refuseSealedForGood() ? sealedId : 0);
    }

    void close() {
        if (stage == Stage.STAYING) {
            barrier.refuseAllForGood();
            stage = Stage.DRAINING;
        }
    }

    /** After a goodbye, a leader takes the end of the connection to mean that no more work will happen here. */
    boolean mayHangUp() {
        return !session.saidGoodbye() || hasDrained();
    }

    boolean hasDrained() {
        return stage == Stage.TAKING_LEAVE || stage == Stage.GONE;
    }

    boolean isGone() {
        return stage == Stage.GONE;
    }

    void advance(long nowNanos) {
        if (stage == Stage.DRAINING && barrier.isIdle()) {
            // No call can get in any more, so a hold need not wait for its second round.
            holds.sealNow();
            holds.advance(nowNanos);
            if (hooks.isIdle()) {
                sayGoodbye();
                goodbyeNanos = nowNanos;
                stage = Stage.TAKING_LEAVE;
            }
        }
        if (stage == Stage.TAKING_LEAVE
                && (session.goodbyeWasHeard()
                        || !session.everConnected()
                        || nowNanos - goodbyeNanos >= PATIENCE_NANOS)) {
            stage = Stage.GONE;
            session.drop("the agent was closed");
            holds.giveUp(nowNanos);
            holds.advance(nowNanos);
        }
    }
}
