package io.fleetpoint.coordinator.server;

import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node does when it cannot go on. Before it is ready, the start fails. After, the process ends at
 * once: the log has all that was promised, and the agents reopen their gates by themselves.
 */
final class FatalErrors {
    private static final Logger LOG = LoggerFactory.getLogger(FatalErrors.class);

    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final Runnable halt;

    FatalErrors(Runnable halt) {
        this.halt = halt;
    }

    /** Completed by whoever sees the node ready, unless a fault comes first. */
    CompletableFuture<Void> started() {
        return started;
    }

    void bug(Throwable thrown) {
        try {
            LOG.error("The coordinator hit an internal error", thrown);
        } finally {
            fatal("internal error: " + FailureText.describe(thrown));
        }
    }

    void fatal(String what) {
        if (started.completeExceptionally(new StartupException(what)) || started.isCompletedExceptionally()) {
            return;
        }
        try {
            LOG.error("Stopping: {}", what);
        } finally {
            halt.run();
        }
    }
}
