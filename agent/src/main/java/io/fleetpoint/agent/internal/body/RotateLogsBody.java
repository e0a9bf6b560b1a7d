package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import java.util.Map;
import javax.management.JMException;

/** {@code rotate-logs}: starts the next file of each of the JVM's own logs. */
final class RotateLogsBody implements Body {
    @Override
    public Result run(Job job) throws JMException {
        long rotating = DiagnosticCommands.run("VM.log", "list")
                .lines()
                .filter(line -> line.matches(" *#\\d+: file=.*filecount=[1-9].*"))
                .count();
        if (rotating == 0) {
            return new Result(Result.Outcome.SKIPPED, "it has no -Xlog file that rotates", Map.of(), null);
        }
        String complaint = DiagnosticCommands.run("VM.log", "rotate").strip();
        return complaint.isEmpty()
                ? new Result(Result.Outcome.SUCCEEDED, "", Map.of("logs", rotating), null)
                : Result.failed(complaint);
    }
}
