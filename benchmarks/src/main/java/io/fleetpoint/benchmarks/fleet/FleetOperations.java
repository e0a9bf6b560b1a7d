package io.fleetpoint.benchmarks.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.Checks;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.rest.Json;
import io.fleetpoint.harness.rest.RestClient;
import java.util.List;
import java.util.Map;

/** What the benchmarks ask of the agents of {@code app=bench}. Each request must succeed. */
public record FleetOperations(RestClient rest) {
    public static FleetOperations on(CoordinatorProcess coordinator) {
        return new FleetOperations(coordinator.rest());
    }

    public JsonNode get(String path) {
        return rest.get(path).expectSuccess().json();
    }

    public String getText(String path) {
        return rest.get(path).expectSuccess().body();
    }

    public JsonNode post(String path, Map<String, ?> body) {
        return rest.post(path, body).expectSuccess().json();
    }

    public JsonNode run(String type, Map<String, String> params) {
        JsonNode operation =
                post("/v1/operations?wait=100s", Map.of("type", type, "selector", "app=bench", "params", params));
        Checks.check(
                Json.text(operation, "state").equals("succeeded"),
                "a " + type + " did not succeed: " + operation.path("error"));
        return operation;
    }

    /** Returns its {@code stoppedMillis}. */
    public double forceSafepoint() {
        return run("force-safepoint", Map.of("drainTimeout", "30s"))
                .path("timings")
                .required("stoppedMillis")
                .asDouble();
    }

    public void pauseAndRelease() {
        Map<String, ?> request = Map.of("selector", "app=bench", "gates", List.of("work"), "drainTimeout", "30s");
        rest.releaseIntact(Json.text(post("/v1/pauses", request), "id"));
    }

    /** Waits until this many agents are connected, each with a gate. An election meanwhile is no failure. */
    public void awaitAgents(int count) {
        Await.until(count + " agents", this::readyAgents, ready -> ready == count);
    }

    private int readyAgents() {
        int ready = 0;
        for (JsonNode agent : rest.get("/v1/agents").json().path("agents")) {
            ready += agent.path("state").asText().equals("connected")
                            && !agent.path("gates").isEmpty()
                    ? 1
                    : 0;
        }
        return ready;
    }
}
