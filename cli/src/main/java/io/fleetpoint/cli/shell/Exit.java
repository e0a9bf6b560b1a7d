package io.fleetpoint.cli.shell;

/** The exit statuses that scripts rely on. */
public final class Exit {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 2;

    /** No hold was reached, so the command never ran. */
    public static final int NO_HOLD = 75;

    /** The hold was broken or unconfirmed. */
    public static final int NOT_INTACT = 76;

    /** The hold was intact and the command succeeded, but an {@code onResume} hook failed. */
    public static final int RESUME_FAILED = 77;

    public static final int CANNOT_RUN = 127;

    private Exit() {}
}
