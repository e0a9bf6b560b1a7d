package io.fleetpoint.agent.internal.operation;

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;

/** {@code gc}: a full collection, unless one has begun since it was asked for. It reports only what it saw happen. */
final class GcHandler implements OperationHandler {
    /** The collectors that cover the whole heap, in every HotSpot from 17 on. */
    private static final Set<String> FULL = Set.of(
            "MarkSweepCompact",
            "PS MarkSweep",
            "G1 Old Generation",
            "ZGC Cycles",
            "ZGC Major Cycles",
            "Shenandoah Cycles");

    @Override
    public TaskResult run(Task task) throws JMException {
        List<GarbageCollectorMXBean> all = ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
        List<GarbageCollectorMXBean> full = all.stream()
                .filter(collector -> FULL.contains(collector.getName()))
                .toList();
        if (collectedSince(full, task.requestedNanos())) {
            return new TaskResult(
                    TaskResult.Outcome.SKIPPED,
                    "it has collected fully since the request",
                    Map.of("heapAfterBytes", heapUsed()),
                    null);
        }
        // G1 then answers with a concurrent cycle, which its full collector does not count.
        boolean concurrent = isSet("UseG1GC") && isSet("ExplicitGCInvokesConcurrent");
        List<GarbageCollectorMXBean> watched = concurrent ? all : full;
        long countBefore = count(watched);
        long before = heapUsed();
        long startedNanos = System.nanoTime();
        DiagnosticCommands.run("GC.run");
        long millis = (System.nanoTime() - startedNanos) / 1_000_000;
        if (count(watched) == countBefore) {
            return TaskResult.failed("the JVM ignored the request: no full collection ran"
                    + (isSet("DisableExplicitGC") ? ", as DisableExplicitGC is set" : ""));
        }
        return new TaskResult(
                TaskResult.Outcome.SUCCEEDED,
                concurrent ? "a concurrent cycle, as ExplicitGCInvokesConcurrent is set" : "",
                Map.of("heapBeforeBytes", before, "heapAfterBytes", heapUsed(), "millis", millis),
                null);
    }

    /** The clock that dates collections starts no earlier than the uptime's, so in a close call it collects again. */
    private static boolean collectedSince(List<GarbageCollectorMXBean> collectors, long requestedNanos) {
        long agoMillis = (System.nanoTime() - requestedNanos) / 1_000_000;
        long requestedUptime = ManagementFactory.getRuntimeMXBean().getUptime() - agoMillis;
        for (GarbageCollectorMXBean collector : collectors) {
            GcInfo last = collector.getLastGcInfo();
            if (last != null && last.getStartTime() > requestedUptime) {
                return true;
            }
        }
        return false;
    }

    private static long count(List<GarbageCollectorMXBean> collectors) {
        return collectors.stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
    }

    private static long heapUsed() {
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static boolean isSet(String flag) {
        return Boolean.parseBoolean(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption(flag)
                .getValue());
    }
}
