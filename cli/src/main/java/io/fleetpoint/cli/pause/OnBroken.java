package io.fleetpoint.cli.pause;

/** What happens to the command when the hold fails. */
public enum OnBroken {
    /** It runs on: half a switchover is worse than a late one. */
    FINISH,

    /** It is ended before the promised time runs out. */
    TERM
}
