package io.fleetpoint.cli.pause;

import io.fleetpoint.cli.client.Json;
import io.fleetpoint.coordinator.api.HoldView;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Problem;
import java.util.List;

/** Builds the JSON readers for a pause's answers before it is requested, so that the fleet does not wait while they load. */
final class WarmUp {
    private WarmUp() {}

    static void run() {
        for (Class<?> type : List.of(HoldView.class, OperationView.class, Problem.class)) {
            Object unused = Json.read("{}", type);
        }
    }
}
