package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;

/** What an agent does for one type of operation. */
public interface OperationHandler {
    /**
     * Runs on a thread of the agent's. The message of an {@link IllegalArgumentException} or an {@link
     * IllegalStateException} goes to the caller as it is.
     */
    TaskResult run(Task task) throws Exception;
}
