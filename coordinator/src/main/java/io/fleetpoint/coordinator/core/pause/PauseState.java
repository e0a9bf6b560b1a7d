package io.fleetpoint.coordinator.core.pause;

/**
 * Where a pause stands on its leader. {@link PauseRun#transitionTo} makes every change, and these are all of them:
 *
 * <pre>
 * From      To        Cause
 * BEGUN     DRAINING  a caller still waits for it, so CLOSE goes out
 * BEGUN     SEALED    a new leader finds the Held record in the log
 * BEGUN     ABORTING  its caller has left, or a new leader finds no Held record
 * DRAINING  SEALED    every worker is sealed, so the Held record is proposed
 * DRAINING  ABORTING  the drain timed out, a worker failed or left, the caller left, or it was cancelled
 * SEALED    HELD      the Held record is committed
 * SEALED    ABORTING  a cancellation was committed ahead of the Held record
 * SEALED    RESUMING  both the Held record and an ending are committed
 * HELD      EXPIRING  no worker is still held, or every maxPause has passed, so an ending is proposed
 * HELD      RESUMING  an ending is committed: the last holder released, or it was cancelled
 * EXPIRING  RESUMING  an ending is committed; it may be a release that got there first
 * RESUMING  ENDED     every worker has given its account, or has had long enough
 * ABORTING  ENDED     the same
 * </pre>
 *
 * <p>A leader may abort by itself only before SEALED. From then on some leader may have told a caller "held", so only
 * a committed ending may open the gates.
 *
 * <p>The log keeps just what a new leader needs: whether the pause was held, and why it is ending. The exchange with
 * each worker is the job of {@link io.fleetpoint.coordinator.core.safepoint.Safepoint}.
 */
enum PauseState {
    /** The Began record has fixed its workers, and this leader has sent them nothing. */
    BEGUN,
    /** The gates are closed, and the work inside them is leaving. */
    DRAINING,
    /** No work is inside. This leader has promised nothing yet. */
    SEALED,
    /** Callers are told "held", and may renew. */
    HELD,
    /** Nothing more is promised. The gates of workers that still hold stay closed until the log has the ending. */
    EXPIRING,
    /** It was held, and RESUME has gone out. */
    RESUMING,
    /** It was never held, and RESUME has gone out. */
    ABORTING,
    /** The Ended record, with the verdict, is proposed. */
    ENDED;

    boolean canBecome(PauseState next) {
        return switch (this) {
            case BEGUN -> next == DRAINING || next == SEALED || next == ABORTING;
            case DRAINING -> next == SEALED || next == ABORTING;
            case SEALED -> next == HELD || next == ABORTING || next == RESUMING;
            case HELD -> next == EXPIRING || next == RESUMING;
            case EXPIRING -> next == RESUMING;
            case RESUMING, ABORTING -> next == ENDED;
            case ENDED -> false;
        };
    }

    boolean isBeforeResume() {
        return compareTo(RESUMING) < 0;
    }
}
