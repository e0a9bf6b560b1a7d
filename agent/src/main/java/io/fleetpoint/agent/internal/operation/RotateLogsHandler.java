package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import java.util.Map;
import javax.management.JMException;

/** {@code rotate-logs}: starts the next file of each of the JVM's own logs. */
final class RotateLogsHandler implements OperationHandler {
    @Override
    public TaskResult run(Task task) throws JMException {
        long rotating = DiagnosticCommands.run("VM.log", "list")
                .lines()
                .filter(line -> line.matches(" *#\\d+: file=.*filecount=[1-9].*"))
                .count();
        if (rotating == 0) {
            return new TaskResult(TaskResult.Outcome.SKIPPED, "it has no -Xlog file that rotates", Map.of(), null);
        }
        String complaint = DiagnosticCommands.run("VM.log", "rotate").strip();
        return complaint.isEmpty()
                ? new TaskResult(TaskResult.Outcome.SUCCEEDED, "", Map.of("logs", rotating), null)
                : TaskResult.failed(complaint);
    }
}
