package io.fleetpoint.coordinator.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/pauses}, as typed: nothing here has been checked. */
public record PauseRequest(
        @Nullable String selector,
        @Nullable List<String> gates,
        @Nullable String name,
        @Nullable String drainTimeout,
        @Nullable String lease,
        @Nullable String queueTimeout,
        @Nullable Map<String, Integer> expect,
        @Nullable String ignoreLost,
        @Nullable String reason) {}
