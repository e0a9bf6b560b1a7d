package io.fleetpoint.agent.internal.operation;

import io.fleetpoint.agent.internal.gate.LocalGateSet;
import io.fleetpoint.agent.internal.gate.TrafficSampler;
import io.fleetpoint.agent.internal.protocol.Task;
import io.fleetpoint.agent.internal.protocol.TaskResult;
import io.fleetpoint.proto.Durations;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.link.Straggler;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** {@code forecast-pause}: what a pause of some gates would meet at the present load. */
final class ForecastHandler implements OperationHandler {
    private static final Pattern JDK_FRAME = Pattern.compile("(java|jdk|sun)\\..*");

    private final LocalGateSet gates;

    ForecastHandler(LocalGateSet gates) {
        this.gates = gates;
    }

    @Override
    public TaskResult run(Task task) {
        TrafficSampler.Forecast forecast = TrafficSampler.run(
                gates,
                List.of(task.params().getOrDefault("gates", Names.ALL).split(",", -1)),
                Durations.parse(task.params().getOrDefault("drainTimeout", "2s")));
        Map<String, Object> facts = new TreeMap<>();
        facts.put("drainMicros", forecast.drain().usualNanos() / 1000);
        facts.put("longestDrainMicros", forecast.drain().longestNanos() / 1000);
        facts.put("arrivalsPerSecond", forecast.arrivalsPerSecond());
        facts.put("bearableMillis", Math.min(forecast.bearableMillis(), Integer.MAX_VALUE));
        Straggler slowest = forecast.drain().slowest();
        if (slowest != null) {
            facts.put("slowestGate", slowest.getGate());
            facts.put("slowestThread", slowest.getThread());
            slowest.getStackList().stream()
                    .filter(frame -> !JDK_FRAME.matcher(frame).matches())
                    .findFirst()
                    .ifPresent(frame -> facts.put("slowestAt", frame));
        }
        return new TaskResult(TaskResult.Outcome.SUCCEEDED, "", facts, null);
    }
}
