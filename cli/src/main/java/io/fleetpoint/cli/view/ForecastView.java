package io.fleetpoint.cli.view;

import io.fleetpoint.cli.shell.Printer;
import io.fleetpoint.cli.shell.Span;
import io.fleetpoint.coordinator.api.Forecast;
import org.jspecify.annotations.Nullable;

/** The answer to {@code pause --dry-run}. */
public final class ForecastView {
    private static final int MOST_AGENTS = 10;

    private ForecastView() {}

    public static void print(Printer out, Forecast forecast) {
        out.line(
                forecast.wouldHold()
                        ? Span.bold("The pause would hold.")
                        : Span.doubtful("The pause would not hold: " + forecast.reason()));
        if (forecast.agents().isEmpty()) {
            return;
        }
        if (forecast.wouldHold()) {
            out.line("  It would drain in about " + Words.millis(forecast.drainMillis())
                    + ". At the present load, a hold of up to " + Words.millis((double) forecast.safeForMillis())
                    + " refuses no work.");
        }
        out.line();
        Table table = new Table("AGENT", "DRAIN", "AT WORST", "ARRIVALS/S", "SAFE FOR", "SLOWEST");
        forecast.agents().stream()
                .limit(MOST_AGENTS)
                .forEach(agent -> table.row(
                        agent.name(),
                        Words.millis(agent.drainMillis()),
                        Words.millis(agent.longestDrainMillis()),
                        agent.arrivalsPerSecond(),
                        Words.millis((double) agent.safeForMillis()),
                        describe(agent.slowest())));
        table.print(out, "  ");
        if (forecast.agents().size() > MOST_AGENTS) {
            out.line("  and " + (forecast.agents().size() - MOST_AGENTS) + " that drain sooner; -o json has all");
        }
    }

    private static @Nullable String describe(Forecast.@Nullable Slowest slowest) {
        return slowest == null
                ? null
                : slowest.gate() + ": " + (slowest.at() != null ? slowest.at() : slowest.thread());
    }
}
