package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import java.util.Map;
import java.util.Optional;

/** {@code exit}: reports success first, since it cannot afterwards. The host's shutdown hooks run as usual. */
final class ExitHandler implements OperationHandler {
    @Override
    public TaskResult run(Task task) {
        int status = Integer.parseInt(task.params().getOrDefault("status", "0"));
        return new TaskResult(
                TaskResult.Outcome.SUCCEEDED,
                "it is exiting",
                Map.of("status", status),
                null,
                Optional.of(() -> exit(status)));
    }

    @SuppressWarnings("SystemExitOutsideMain") // It is what the operation is for.
    private static void exit(int status) {
        System.exit(status);
    }
}
