package io.fleetpoint.coordinator.api;

import java.util.List;

/** Work that was still inside a gate when the drain timeout passed. */
public record StragglerView(String agent, String gate, String thread, long ageMillis, List<String> stack) {}
