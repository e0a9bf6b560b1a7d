package io.fleetpoint.harness.rest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** JSON as a script sees it: by the documented names, and not through the product's own records. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + text, e);
        }
    }

    public static String write(Object value) {
        return MAPPER.valueToTree(value).toString();
    }

    public static String text(JsonNode object, String field) {
        return object.required(field).asText();
    }

    public static Stream<JsonNode> elements(JsonNode object, String array) {
        return StreamSupport.stream(object.required(array).spliterator(), false);
    }

    public static List<String> texts(JsonNode object, String array) {
        return elements(object, array).map(JsonNode::asText).toList();
    }

    /** One field of each object in an array. */
    public static List<String> column(JsonNode object, String array, String field) {
        return elements(object, array).map(row -> text(row, field)).toList();
    }
}
