package io.fleetpoint.coordinator.api;

import java.util.List;

/**
 * The promise that a pause or a renewal is answered with.
 *
 * @param state always {@code held}
 * @param validForMillis counted from before the request was sent
 * @param participants the names of the agents that the promise covers
 */
public record HoldView(String id, OperationState state, long validForMillis, List<String> participants) {}
