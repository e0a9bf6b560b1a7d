package io.fleetpoint.coordinator.dump;

import org.jspecify.annotations.Nullable;

/**
 * How a stored dump is to be read.
 *
 * @param agent the one agent to show, or null for all
 * @param compareBy the label whose value makes agents replicas of one another
 * @param idle whether idle threads are listed
 * @param full whether the text has every finding, group and frame, or only a screenful
 */
public record RenderOptions(String format, @Nullable String agent, String compareBy, boolean idle, boolean full) {
    RenderOptions withIdle() {
        return new RenderOptions(format, agent, compareBy, true, full);
    }
}
