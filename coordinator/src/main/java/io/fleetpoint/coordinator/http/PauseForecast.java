package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.Forecast;
import io.fleetpoint.coordinator.api.Outcome;
import io.fleetpoint.coordinator.api.Report;
import io.fleetpoint.coordinator.api.Timings;
import io.fleetpoint.coordinator.core.text.Phrases;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.proto.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Adds up the workers' answers to {@code forecast-pause}. */
final class PauseForecast {
    /** Work goes on arriving while the hold and the release are committed, and while hooks run. */
    private static final long OVERHEAD_MILLIS = 100;

    private PauseForecast() {}

    /** {@code maxPauseMillis} has an entry for each instance that the pause would hold. */
    static Forecast of(Spec pause, Map<String, Long> maxPauseMillis, List<Report.AgentResult> results) {
        List<Report.AgentResult> held = results.stream()
                .filter(result -> maxPauseMillis.containsKey(result.instanceId()))
                .toList();
        List<String> silent = held.stream()
                .filter(result -> result.state() != Outcome.SUCCEEDED)
                .map(result -> result.name() + ": " + result.message())
                .toList();
        if (!silent.isEmpty() || held.size() < maxPauseMillis.size()) {
            return Forecast.refused("not every worker could say how it would drain"
                    + (silent.isEmpty() ? "" : "; " + Phrases.some(silent)));
        }
        double longest = held.stream()
                .mapToDouble(result -> millis(result, "longestDrainMicros"))
                .max()
                .orElse(0);
        long closedBeforeHeld = (long) Math.min(longest, (double) pause.getDrainTimeoutMillis()) + OVERHEAD_MILLIS;
        List<Forecast.Agent> agents = held.stream()
                .map(result -> agent(
                        result,
                        Math.min(number(result, "bearableMillis"), maxPauseMillis.getOrDefault(result.instanceId(), 0L))
                                - closedBeforeHeld))
                .sorted(Comparator.comparingDouble(Forecast.Agent::longestDrainMillis)
                        .reversed())
                .toList();
        boolean drains = longest < (double) pause.getDrainTimeoutMillis();
        return new Forecast(
                drains,
                drains ? null : tooSlow(pause, agents.get(0)),
                drains ? fleetDrain(agents, longest) : longest,
                agents.stream().mapToLong(Forecast.Agent::safeForMillis).min().orElse(0),
                agents);
    }

    /**
     * Estimates the fleet's drain, which is that of its slowest worker. The greatest of n drains that are spread
     * evenly around the usual one is 2n/(n+1) times the usual.
     */
    private static double fleetDrain(List<Forecast.Agent> agents, double longest) {
        double usual =
                agents.stream().mapToDouble(Forecast.Agent::drainMillis).max().orElse(0);
        long alike = agents.stream()
                .filter(agent -> agent.drainMillis() >= usual / 2)
                .count();
        return Timings.millis(Math.round(1e6 * Math.min(longest, usual * 2 * (double) alike / (double) (alike + 1))));
    }

    private static String tooSlow(Spec pause, Forecast.Agent agent) {
        Forecast.Slowest slowest = agent.slowest();
        return agent.name() + " may not drain within " + Phrases.duration(pause.getDrainTimeoutMillis())
                + (slowest == null
                        ? ""
                        : ": thread " + Text.quote(slowest.thread()) + " stayed inside gate "
                                + Text.oneLine(slowest.gate()) + " for "
                                + Phrases.duration((long) agent.longestDrainMillis()));
    }

    private static Forecast.Agent agent(Report.AgentResult result, long safeForMillis) {
        Forecast.Slowest slowest = result.facts().get("slowestGate") instanceof String gate
                ? new Forecast.Slowest(
                        gate,
                        String.valueOf(result.facts().get("slowestThread")),
                        result.facts().get("slowestAt") instanceof String at ? at : null)
                : null;
        return new Forecast.Agent(
                result.name(),
                millis(result, "drainMicros"),
                millis(result, "longestDrainMicros"),
                number(result, "arrivalsPerSecond"),
                Math.max(0, safeForMillis),
                slowest);
    }

    private static double millis(Report.AgentResult result, String microsFact) {
        return (double) number(result, microsFact) / 1000;
    }

    private static long number(Report.AgentResult result, String fact) {
        return result.facts().get(fact) instanceof Number number ? number.longValue() : 0;
    }
}
