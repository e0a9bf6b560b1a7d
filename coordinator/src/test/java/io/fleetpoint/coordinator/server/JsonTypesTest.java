package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Walks every request body that {@code openapi.yaml} describes, so a new field is covered once it is specified. */
class JsonTypesTest {
    private static final Map<String, List<String>> SAMPLES = Map.of(
            "string", List.of("'1'", "''", "'true'"),
            "integer", List.of("1", "0"),
            "number", List.of("1.5", "1.0"),
            "boolean", List.of("true", "false"),
            "array", List.of("[]", "['a']"),
            "object", List.of("{}"));

    @Test
    void everyFieldOfEveryBodyRefusesEveryOtherType(@TempDir Path directory) {
        List<String> tried = new ArrayList<>();
        List<String> misread = new ArrayList<>();
        try (TestServer server = new TestServer(directory)) {
            for (var path : Specification.at("/paths").properties()) {
                JsonNode schema = path.getValue().at("/post/requestBody/content/application~1json/schema");
                List<String> bodies = new ArrayList<>();
                addMistyped(schema, value -> value, bodies);
                for (String body : bodies) {
                    tried.add(body);
                    TestServer.Answer answer = server.post(path.getKey(), body);
                    if (answer.status() != 400 || !answer.at("/detail").matches("(field .*|the body) must be an? .*")) {
                        misread.add(path.getKey() + " " + body + ": " + answer.text());
                    }
                }
            }
        }

        assertThat(tried)
                .contains(
                        "{'ignoreLost': true}",
                        "{'params': {'a': []}}",
                        "{'rolling': {'limit': '1'}}",
                        "{'alerts': [{'labels': {'a': true}}]}");
        assertThat(misread).isEmpty();
    }

    @Test
    void aParameterMayBeANumberOrABooleanAndKeepsItsSpelling(@TempDir Path directory) {
        try (TestServer server = new TestServer(directory)) {
            TestServer.Answer answer = server.post(
                    "/v1/operations",
                    "{'type': 'action', 'selector': '*', 'params': {'name': 'x', 'parts': 4, 'v': 1.10, 'dry': true}}");

            assertThat(answer.json().get("params"))
                    .hasToString("{'dry':'true','name':'x','parts':'4','v':'1.10'}".replace('\'', '"'));
        }
    }

    private static void addMistyped(JsonNode given, UnaryOperator<String> body, List<String> bodies) {
        JsonNode schema = Specification.resolve(given);
        List<String> allowed = Stream.concat(
                        Stream.of(schema), schema.path("oneOf").valueStream())
                .filter(option -> option.has("type"))
                .map(option -> option.get("type").asText())
                .toList();
        if (allowed.isEmpty()) {
            return;
        }
        SAMPLES.forEach((type, values) -> {
            if (!allowed.contains(type) && !(type.equals("integer") && allowed.contains("number"))) {
                values.stream().map(body).forEach(bodies::add);
            }
        });
        for (var field : schema.path("properties").properties()) {
            addMistyped(field.getValue(), value -> body.apply("{'" + field.getKey() + "': " + value + "}"), bodies);
        }
        addMistyped(schema.path("additionalProperties"), value -> body.apply("{'a': " + value + "}"), bodies);
        addMistyped(schema.path("items"), value -> body.apply("[" + value + "]"), bodies);
    }
}
