package io.fleetpoint.coordinator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to {@code GET /v1/agents}, by name.
 *
 * @param asOf ISO-8601, by the leader's clock; set only if the caller accepts a stale list
 */
public record AgentList(List<AgentView> agents, @Nullable String asOf) {}
