package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;

/** What an agent does for one type of operation. */
public interface Body {
    /**
     * Runs on a thread of the agent's. The message of an {@link IllegalArgumentException} or an {@link
     * IllegalStateException} goes to the caller as it is.
     */
    Result run(Job job) throws Exception;
}
