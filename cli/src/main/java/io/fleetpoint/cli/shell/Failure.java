package io.fleetpoint.cli.shell;

/** Ends a command with one message and an exit status. It has no stack trace, since it reports no bug. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String reason;

    public Failure(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
        this.reason = reason;
    }

    public Failure(String reason) {
        this(Exit.FAILED, reason);
    }

    public static Failure usage(String reason) {
        return new Failure(Exit.USAGE, reason);
    }

    /** The same failure under a command's own status. Wrong usage stays wrong usage. */
    public Failure as(int otherStatus) {
        return status == Exit.USAGE ? this : new Failure(otherStatus, reason);
    }

    public int status() {
        return status;
    }

    public String reason() {
        return reason;
    }
}
