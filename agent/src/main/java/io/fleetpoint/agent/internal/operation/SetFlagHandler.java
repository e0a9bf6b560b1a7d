package io.fleetpoint.agent.internal.operation;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import io.fleetpoint.proto.Risky;
import io.fleetpoint.proto.Text;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;

/** {@code set-flag}: changes a manageable flag that is a switch or a number, and reads it back. */
final class SetFlagHandler implements OperationHandler {
    @Override
    public TaskResult run(Task task) {
        String name = task.params().getOrDefault("name", "");
        String value = Risky.checkFlagValue(task.params().getOrDefault("value", ""));
        HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        List<String> settable = jvm.getDiagnosticOptions().stream()
                .filter(flag ->
                        Risky.isPlain(flag.getValue()) && !flag.getName().endsWith("Path"))
                .map(VMOption::getName)
                .sorted()
                .toList();
        if (!settable.contains(name)) {
            return TaskResult.failed(
                    "the flag " + Text.quote(name) + " cannot be set; these can: " + String.join(", ", settable));
        }
        String before = jvm.getVMOption(name).getValue();
        jvm.setVMOption(name, value);
        return new TaskResult(
                TaskResult.Outcome.SUCCEEDED,
                "",
                Map.of("before", before, "after", jvm.getVMOption(name).getValue()),
                null);
    }
}
