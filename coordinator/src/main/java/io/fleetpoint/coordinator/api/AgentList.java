package io.fleetpoint.coordinator.api;

import java.util.List;

/** The answer to {@code GET /v1/agents}, by name. */
public record AgentList(List<AgentView> agents) {}
