package io.fleetpoint.agent.internal.body;

import io.fleetpoint.agent.internal.gate.Gates;
import io.fleetpoint.agent.internal.gate.TrafficWatch;
import io.fleetpoint.agent.internal.protocol.Job;
import io.fleetpoint.agent.internal.protocol.Result;
import io.fleetpoint.proto.Durations;
import io.fleetpoint.proto.Names;
import io.fleetpoint.proto.link.Straggler;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** {@code forecast-pause}: what a pause of some gates would meet at the present load. */
final class ForecastBody implements Body {
    private static final Pattern JDK_FRAME = Pattern.compile("(java|jdk|sun)\\..*");

    private final Gates gates;

    ForecastBody(Gates gates) {
        this.gates = gates;
    }

    @Override
    public Result run(Job job) {
        TrafficWatch.Forecast forecast = TrafficWatch.run(
                gates,
                List.of(job.params().getOrDefault("gates", Names.ALL).split(",", -1)),
                Durations.parse(job.params().getOrDefault("drainTimeout", "2s")));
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
        return new Result(Result.Outcome.SUCCEEDED, "", facts, null);
    }
}
