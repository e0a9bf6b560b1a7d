package io.fleetpoint.coordinator.server;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fleetpoint.coordinator.core.catalogue.Catalogue;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws requests that are sound but for one or two values, which lie at, just under or just over a limit. */
final class EdgeRequests {
    /** The key is empty for none. */
    record Drawn(String method, String path, String body, String key) {}

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> TYPES =
            Catalogue.names().stream().sorted().toList();

    private final Random random;

    EdgeRequests(Random random) {
        this.random = random;
    }

    Drawn next() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2 -> post("/v1/pauses", pause());
            case 3, 4, 5 -> post("/v1/operations", operation());
            case 6 ->
                new Drawn(
                        "GET", "/v1/agents?stale=" + random.nextBoolean() + "&selector=" + encode(selector()), "", "");
            case 7 -> post("/v1/thread-dumps?timeout=10ms&selector=" + encode(selector()), Map.of());
            case 8 -> alert();
            default -> lookUp();
        };
    }

    private Drawn post(String path, Object body) {
        return new Drawn(
                "POST", path, JSON.valueToTree(body).toString(), random.nextInt(4) == 0 ? "k".repeat(around(128)) : "");
    }

    private Map<String, Object> pause() {
        return vary(
                Map.of("selector", "name=mine", "gates", List.of("work"), "queueTimeout", "100ms"),
                List.of(
                        () -> Map.of("selector", selector()),
                        () -> Map.of("ignoreLost", selector()),
                        () -> Map.of("expect", Map.of(selector(), 1)),
                        () -> Map.of("expect", Map.of("name=mine", number())),
                        () -> Map.of("gates", words(around(256))),
                        () -> Map.of("gates", List.of(text(128))),
                        () -> Map.of("name", text(128)),
                        () -> Map.of("reason", text(512)),
                        () -> Map.of(pick("lease", "drainTimeout"), duration())));
    }

    private Map<String, Object> operation() {
        return vary(
                Map.of("type", "action", "selector", "name=ours", "params", Map.of("name", "flush")),
                List.of(
                        () -> Map.of("selector", selector()),
                        () -> Map.of("type", pick(TYPES), "params", Map.of()),
                        () -> Map.of("type", "thread-dump", "params", Map.of("thread", text(1024))),
                        () -> Map.of(
                                "type",
                                "thread-dump",
                                "params",
                                Map.of("samples", "" + around(20), "interval", duration())),
                        () -> Map.of("type", "jfr", "params", Map.of("duration", duration())),
                        () -> Map.of("params", Map.of("name", text(128), "parts", "" + around(10_000))),
                        () -> Map.of("params", Map.of("name", "flush", "timeout", duration())),
                        () -> Map.of("params", Map.of("name", "flush", "text", "x".repeat(8060 + random.nextInt(80)))),
                        () -> Map.of("params", emptyParams(pick(700, 740 + random.nextInt(20), 20_000))),
                        () -> Map.of("mode", "safepoint", "gates", words(around(256))),
                        () -> Map.of("rolling", Map.of(pick("batchSize", "limit", "maxFailures"), number())),
                        () -> Map.of("rolling", Map.of("settle", duration())),
                        () -> Map.of(pick("dedupKey", "within"), text(128)),
                        () -> Map.of("within", id()),
                        () -> Map.of("reason", text(pick(512, 1 << 20)))));
    }

    private Drawn alert() {
        List<String> labels = words(around(31));
        Map<String, String> values = new HashMap<>(Map.of("alertname", text(200)));
        labels.forEach(label -> values.put(label, "v".repeat(125 + random.nextInt(4))));
        return post(
                "/v1/hooks/alertmanager?cooldown=" + encode(duration()) + "&labels=" + String.join(",", labels),
                Map.of("alerts", List.of(Map.of("status", "firing", "labels", values))));
    }

    private Drawn lookUp() {
        String[] line = pick(
                        "GET /v1/operations?limit=" + around(1000),
                        "GET /v1/operations?cursor=" + id(),
                        "GET /v1/operations/" + id() + "?wait=" + pick("0s", "1ms", "10m1ms"),
                        "GET /v1/operations/" + id() + "/result",
                        "DELETE /v1/operations/" + id(),
                        "POST /v1/pauses/" + id() + pick("/renew", "/release"),
                        "DELETE /v1/agents/" + encode(text(128)),
                        "GET /v1/pauses")
                .split(" ", 2);
        return new Drawn(line[0], line[1], "", "");
    }

    private Map<String, Object> vary(Map<String, Object> sound, List<Supplier<Map<String, Object>>> edges) {
        Map<String, Object> body = new HashMap<>(sound);
        for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
            body.putAll(pick(edges).get());
        }
        return body;
    }

    /** Some forms are written out longer than they are typed, and a token's scope may be added to any. */
    private String selector() {
        int length = pick(around(4096), around(4096 - TokenServer.SCOPE.length() - 1), 3800 + random.nextInt(300));
        return selector(
                pick("name=mine", "app=bank"), pick("k%d notin(a,b)", "k%d in(a,b)", "!k%d", "k%d!=\u00e9"), length);
    }

    static String selector(String first, String form, int length) {
        StringBuilder text = new StringBuilder(first);
        for (int i = 0; text.length() < length - 40; i++) {
            text.append(',').append(form.formatted(i));
        }
        text.append(",!");
        return text.append("z".repeat(length - text.length())).toString();
    }

    private String text(int limit) {
        return pick("a", "a", "\u00e9", "\u4e16", "\n", "1").repeat(around(limit));
    }

    private String duration() {
        return pick(
                "0s",
                "9ms",
                "10ms",
                "99ms",
                "100ms",
                "10s",
                "10m",
                "10m1ms",
                "1h",
                "24h",
                "24h1ms",
                "3650d",
                "3651d",
                "999999999999d",
                "PT-1S",
                "PT0.000000001S",
                "PT9223372036854775807S");
    }

    private long number() {
        return pick(-1L, 0L, 1L, (long) Integer.MAX_VALUE, Integer.MAX_VALUE + 1L, Long.MIN_VALUE);
    }

    private String id() {
        return pick("0", "" + random.nextInt(200), "9".repeat(around(18)), "-1", "a".repeat(around(128)));
    }

    private static List<String> words(int count) {
        return IntStream.range(0, count).mapToObj(i -> "w" + i).toList();
    }

    static Map<String, String> emptyParams(int count) {
        Map<String, String> params =
                new HashMap<>(words(count).stream().collect(Collectors.toMap(word -> word, word -> "")));
        params.put("name", "flush");
        return params;
    }

    private int around(int limit) {
        return limit - 1 + random.nextInt(3);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
