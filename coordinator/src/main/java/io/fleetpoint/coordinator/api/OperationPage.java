package io.fleetpoint.coordinator.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to {@code GET /v1/operations}, newest first.
 *
 * @param next the cursor of the following page; written as null on the last
 */
public record OperationPage(
        List<OperationView> operations,
        @JsonInclude @Nullable String next) {}
