package io.fleetpoint.benchmarks.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Calls one coordinator. Any answer but a success is an {@link IOException}. */
public final class FleetOperations {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final String url;

    public FleetOperations(String url) {
        this.url = url;
    }

    public JsonNode get(String path) throws IOException, InterruptedException {
        return JSON.readTree(text(HttpRequest.newBuilder(URI.create(url + path))));
    }

    public JsonNode post(String path, Map<String, ?> body) throws IOException, InterruptedException {
        return JSON.readTree(text(HttpRequest.newBuilder(URI.create(url + path))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)))));
    }

    public String getText(String path) throws IOException, InterruptedException {
        return text(HttpRequest.newBuilder(URI.create(url + path)));
    }

    /** The value of a metric without labels. */
    public double metric(String name) throws IOException, InterruptedException {
        return getText("/metrics")
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow();
    }

    /** Runs an operation on the agents of {@code app=bench}, which must succeed. */
    public JsonNode run(String type, Map<String, String> params) throws IOException, InterruptedException {
        JsonNode operation =
                post("/v1/operations?wait=100s", Map.of("type", type, "selector", "app=bench", "params", params));
        if (!operation.path("state").asText().equals("succeeded")) {
            throw new IOException("a " + type + " did not succeed: " + operation.path("error"));
        }
        return operation;
    }

    /** Returns its {@code stoppedMillis}. */
    public double forceSafepoint() throws IOException, InterruptedException {
        return run("force-safepoint", Map.of("drainTimeout", "30s"))
                .path("timings")
                .required("stoppedMillis")
                .asDouble();
    }

    public void pauseAndRelease() throws IOException, InterruptedException {
        String id = post("/v1/pauses", Map.of("selector", "app=bench", "gates", List.of("work"), "drainTimeout", "30s"))
                .path("id")
                .asText();
        JsonNode receipt = post("/v1/pauses/" + id + "/release", Map.of());
        if (!receipt.path("verdict").asText().equals("intact")) {
            throw new IOException("a pause was not intact: " + receipt.path("detail"));
        }
    }

    private static String text(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response =
                HTTP.send(request.timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw new IOException(response.statusCode() + " from " + response.uri() + ": " + response.body());
        }
        return response.body();
    }

    /** Waits until this many agents are connected, each with a gate. */
    public void awaitAgents(int count) throws Exception {
        await(count + " agents", () -> {
            int ready = 0;
            for (JsonNode agent : get("/v1/agents").path("agents")) {
                ready += agent.path("state").asText().equals("connected")
                                && !agent.path("gates").isEmpty()
                        ? 1
                        : 0;
            }
            return ready == count;
        });
    }

    /** Polls until the condition holds. A failed request counts as not yet. */
    public static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        IOException last = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (IOException e) {
                last = e;
            }
            Thread.sleep(100);
        }
        throw new IOException("gave up waiting for " + what, last);
    }
}
