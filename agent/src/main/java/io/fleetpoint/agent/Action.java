package io.fleetpoint.agent;

import org.jspecify.annotations.Nullable;

/** A worker's own operation, which the coordinator runs with {@code fleetpoint run action -p name=NAME}. */
@FunctionalInterface
public interface Action {
    /**
     * Runs on a thread of the agent's, at most once for each operation or part. It passes no gate: in safepoint
     * mode or within a pause it must not enter a paused one, where it would wait like any other work.
     *
     * @return a message for the caller, of which 1,024 characters are kept; or null
     * @throws Exception to report that it failed
     */
    @Nullable
    String run(ActionCall call) throws Exception;
}
