package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Holds answers against {@code openapi.yaml}. It is stricter than OpenAPI: a field that is not described fails. */
public final class Specification {
    private static final JsonNode DOCUMENT = read();

    private Specification() {}

    private static JsonNode read() {
        try (InputStream yaml =
                Specification.class.getResourceAsStream("/io/fleetpoint/coordinator/http/openapi.yaml")) {
            return new YAMLMapper().readTree(yaml);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static JsonNode at(String pointer) {
        JsonNode node = DOCUMENT.at(pointer);
        assertThat(node.isMissingNode())
                .as("%s is missing from openapi.yaml", pointer)
                .isFalse();
        return node;
    }

    public static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? at(node.get("$ref").asText().substring(1)) : node;
    }

    static void check(String method, String path, TestServer.Answer answer) {
        JsonNode responses = at("/paths").properties().stream()
                .filter(entry -> path.matches(entry.getKey().replaceAll("\\{\\w+}", "[^/]+")))
                .map(entry ->
                        entry.getValue().path(method.toLowerCase(Locale.ROOT)).path("responses"))
                .findFirst()
                .orElse(DOCUMENT.path("no such route"));
        JsonNode response = responses.path(Integer.toString(answer.status()));
        if (response.isMissingNode()) {
            assertThat(answer.status())
                    .as("%s %s: only errors may go unlisted", method, path)
                    .isBetween(400, 599)
                    .isNotEqualTo(500);
            response = at("/components/responses/Problem");
        }
        response = resolve(response);
        response.path("headers")
                .fieldNames()
                .forEachRemaining(
                        name -> assertThat(answer.header(name)).as(name).isNotEmpty());
        if (!response.has("content")) {
            assertThat(answer.text()).isEmpty();
            return;
        }
        String type = answer.header("Content-Type").replaceFirst(";.*", "");
        assertThat(response.get("content").has(type))
                .as("%s %s answers as %s", method, path, type)
                .isTrue();
        if (type.endsWith("json")) {
            assertThat(fatalErrors(
                            answer.json(), response.get("content").get(type).get("schema"), ""))
                    .as(answer.text())
                    .isEmpty();
        }
    }

    static List<String> fatalErrors(JsonNode value, JsonNode given, String where) {
        JsonNode schema = resolve(given);
        if (schema.has("oneOf")) {
            long fits = schema.get("oneOf")
                    .valueStream()
                    .filter(option -> fatalErrors(value, option, where).isEmpty())
                    .count();
            return fits == 1 ? List.of() : List.of(where + " fits " + fits + " alternatives");
        }
        if (value.isNull()) {
            return schema.path("nullable").asBoolean() ? List.of() : List.of(where + " is null");
        }
        if (!hasType(value, schema.path("type").asText())
                || (schema.has("enum") && schema.get("enum").valueStream().noneMatch(value::equals))) {
            return List.of(where + " is " + value);
        }
        List<String> fatalErrors = new ArrayList<>();
        if (value.isArray()) {
            value.forEach(item -> fatalErrors.addAll(fatalErrors(item, schema.get("items"), where + "[]")));
        }
        schema.path("required")
                .valueStream()
                .filter(name -> !value.has(name.asText()))
                .forEach(name -> fatalErrors.add(where + " lacks " + name));
        for (var field : value.properties()) {
            JsonNode own = schema.path("properties").path(field.getKey());
            JsonNode described = own.isObject() ? own : schema.path("additionalProperties");
            String inner = where + "/" + field.getKey();
            fatalErrors.addAll(
                    described.isObject()
                            ? fatalErrors(field.getValue(), described, inner)
                            : List.of(inner + " is not described"));
        }
        return fatalErrors;
    }

    private static boolean hasType(JsonNode value, String type) {
        return switch (type) {
            case "object" -> value.isObject();
            case "array" -> value.isArray();
            case "string" -> value.isTextual();
            case "integer" -> value.isIntegralNumber();
            case "number" -> value.isNumber();
            case "boolean" -> value.isBoolean();
            default -> throw new AssertionError("a schema has the type '" + type + "'");
        };
    }
}
