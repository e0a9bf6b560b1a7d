package io.fleetpoint.coordinator.core;

import java.util.List;

/**
 * The leader's view in numbers; all zero or empty on any other node, so that sums over nodes are right.
 *
 * @param gates by the agents' {@code app} label (empty if they have none) and gate name
 */
public record Gauges(int connected, int lost, int queueDepth, long queueOldestMillis, List<GateTotals> gates) {
    public static final Gauges NONE = new Gauges(0, 0, 0, 0, List.of());

    /** One app's gate. {@code refused} counts what this node has heard while leading, and only rises. */
    public record GateTotals(String app, String gate, long waiting, long refused, long oldestPassMillis) {}
}
