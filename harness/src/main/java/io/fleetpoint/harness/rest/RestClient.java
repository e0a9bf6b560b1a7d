package io.fleetpoint.harness.rest;

import static io.fleetpoint.harness.Await.until;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.Checks;
import io.fleetpoint.harness.HttpClients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A client of one coordinator's REST API. A blocking call that gets no response throws {@link UncheckedIOException}. */
public final class RestClient {
    private final HttpClient client = HttpClients.builder().build();
    private final String url;
    private final String token;

    public RestClient(String url) {
        this(url, "");
    }

    public RestClient(String url, String token) {
        this.url = url;
        this.token = token;
    }

    /** A pause of every gate of one app, with times too long to run out in a test. */
    public static Map<String, Object> pauseOf(String app) {
        return Map.of("selector", "app=" + app, "gates", List.of("*"), "drainTimeout", "1m", "lease", "10m");
    }

    /** The same, with these fields added or replaced. */
    public static Map<String, Object> pauseOf(String app, Map<String, ?> fields) {
        Map<String, Object> request = new HashMap<>(pauseOf(app));
        request.putAll(fields);
        return request;
    }

    public RestResponse get(String path) {
        return call("GET", path, "");
    }

    public RestResponse delete(String path) {
        return call("DELETE", path, "");
    }

    public RestResponse post(String path) {
        return call("POST", path, "");
    }

    public RestResponse post(String path, Map<String, ?> body) {
        return call("POST", path, Json.write(body));
    }

    /** Sends the body as it is. The headers are names and values in turn. */
    public CompletableFuture<RestResponse> send(String method, String path, String body, String... headers) {
        HttpRequest request = request(method, path, body, headers);
        long sentNanos = System.nanoTime();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> new RestResponse(response, sentNanos, System.nanoTime()));
    }

    /** Unlike {@link #send} it needs no thread of the common pool, whose start a benchmark would measure. */
    private RestResponse call(String method, String path, String body) {
        HttpRequest request = request(method, path, body);
        long sentNanos = System.nanoTime();
        try {
            return new RestResponse(
                    client.send(request, HttpResponse.BodyHandlers.ofString()), sentNanos, System.nanoTime());
        } catch (IOException e) {
            throw new UncheckedIOException(request + " got no response", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(request + " was interrupted", e);
        }
    }

    private HttpRequest request(String method, String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .timeout(Await.LIMIT)
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!body.isEmpty()) {
            request.header("Content-Type", "application/json");
        }
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        if (headers.length > 0) {
            request.headers(headers);
        }
        return request.build();
    }

    public HeldPause pause(Map<String, ?> request) {
        return HeldPause.of(post("/v1/pauses", request).expect(201));
    }

    public HeldPause renew(String idOrName) {
        return HeldPause.of(post("/v1/pauses/" + idOrName + "/renew").expect(200));
    }

    /** Returns the receipt. */
    public JsonNode release(String idOrName) {
        return post("/v1/pauses/" + idOrName + "/release").expect(200).json();
    }

    public JsonNode releaseIntact(String idOrName) {
        JsonNode receipt = release(idOrName);
        Checks.check(Json.text(receipt, "verdict").equals("intact"), "the pause was not intact: " + receipt);
        return receipt;
    }

    /** The receipt as it stands now. */
    public JsonNode receipt(String id) {
        return get("/v1/operations/" + id + "/result").expect(200).json();
    }

    /** Each agent of the app as {@code NAME STATE}. */
    public List<String> roster(String app) {
        return Json.elements(get("/v1/agents?selector=app%3D" + app).expect(200).json(), "agents")
                .map(agent -> Json.text(agent, "name") + " " + Json.text(agent, "state"))
                .toList();
    }

    /** Waits until the app's agents are exactly these, each given as {@code NAME STATE}. */
    public void awaitRoster(String app, String... agents) {
        List<String> wanted = Stream.of(agents).sorted().toList();
        until("the roster is " + wanted, () -> roster(app).stream().sorted().toList(), wanted::equals);
    }

    /** The gate's state on each agent of the app that has it. It is empty while there is no leader. */
    public List<JsonNode> gates(String app, String gate) {
        List<JsonNode> found = new ArrayList<>();
        for (JsonNode agent : get("/v1/agents?selector=app%3D" + app).json().path("agents")) {
            for (JsonNode state : agent.path("gates")) {
                if (state.path("name").asText().equals(gate)) {
                    found.add(state);
                }
            }
        }
        return found;
    }

    /** The newest pause of this app, once there is one. */
    public String awaitPauseOf(String app) {
        Callable<Optional<JsonNode>> newest =
                () -> Json.elements(get("/v1/operations?type=pause").expect(200).json(), "operations")
                        .filter(operation -> Json.text(operation, "selector").equals("app=" + app))
                        .findFirst();
        return Json.text(until("a pause of " + app, newest, Optional::isPresent).orElseThrow(), "id");
    }

    public JsonNode operation(String id) {
        return get("/v1/operations/" + id).expect(200).json();
    }

    /** Returns the operation in its final state. */
    public JsonNode awaitEnd(String id) {
        Set<String> open = Set.of("queued", "running", "held");
        return until("operation " + id + " ends", () -> operation(id), op -> !open.contains(Json.text(op, "state")));
    }

    public Optional<JsonNode> agent(String name) {
        String selector = URLEncoder.encode("name=" + name, StandardCharsets.UTF_8);
        RestResponse answer = get("/v1/agents?selector=" + selector).expect(200);
        return Json.elements(answer.json(), "agents").findFirst();
    }

    public void awaitAgent(String name, String state) {
        awaitAgent(name, "is " + state, agent -> Json.text(agent, "state").equals(state));
    }

    public void awaitAgent(String name, String what, Predicate<JsonNode> condition) {
        until(
                name + " " + what,
                () -> agent(name),
                agent -> agent.filter(condition).isPresent());
    }

    /** The sum of a metric's series that carry all these labels, such as {@code state="lost"}. */
    public double metric(String name, String... labels) {
        return get("/metrics")
                .expect(200)
                .body()
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labels).allMatch(line::contains))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }
}
