package io.fleetpoint.coordinator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pause would meet now.
 *
 * @param reason why it would not hold
 * @param drainMillis how long the fleet would usually take to drain
 * @param safeForMillis the longest hold that refuses no work, within every worker's {@code maxPause}
 * @param agents the slowest to drain first
 */
public record Forecast(
        boolean wouldHold, @Nullable String reason, double drainMillis, long safeForMillis, List<Agent> agents) {

    /**
     * One worker's part.
     *
     * @param longestDrainMillis its drain if the pause came at the worst moment
     * @param arrivalsPerSecond the work that would have to wait
     */
    public record Agent(
            String name,
            double drainMillis,
            double longestDrainMillis,
            long arrivalsPerSecond,
            long safeForMillis,
            @Nullable Slowest slowest) {}

    /** The work that took longest to leave. {@code at} is its innermost frame outside the JDK. */
    public record Slowest(
            String gate, String thread, @Nullable String at) {}

    public static Forecast refused(String reason) {
        return new Forecast(false, reason, 0, 0, List.of());
    }
}
