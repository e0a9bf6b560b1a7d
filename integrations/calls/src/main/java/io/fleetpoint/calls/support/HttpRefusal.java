package io.fleetpoint.calls.support;

import io.fleetpoint.agent.GateClosedException;

/** How an HTTP gate turns a request away. */
public final class HttpRefusal {
    public static final int STATUS = 503;
    public static final String RETRY_AFTER_SECONDS = "1";

    private static final int MAX_CAUSES = 32;

    private HttpRefusal() {}

    /** Whether some gate's refusal, such as a connection pool's, lies behind this failure. */
    public static boolean isCauseOf(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof GateClosedException) {
                return true;
            }
        }
        return false;
    }
}
