package io.fleetpoint.coordinator.server;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.coordinator.api.OperationRequest;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.catalogue.Schedule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The server's YAML file: a value for any option, and the schedules. */
record ConfigFile(Map<String, Given> values, List<Schedule> schedules) {
    static final ConfigFile EMPTY = new ConfigFile(Map.of(), List.of());

    private static final String SCHEDULES = "schedules";
    private static final int MAX_SCHEDULES = 100;
    private static final List<String> KEYS = Stream.concat(
                    Option.ALL.stream()
                            .filter(option -> !option.equals(Option.CONFIG))
                            .map(Option::name),
                    Stream.of(SCHEDULES))
            .toList();

    static ConfigFile read(Path file) {
        return TypedFile.readYaml(file, "config file", yaml -> read(yaml, file));
    }

    private static ConfigFile read(JsonParser yaml, Path file) throws IOException {
        JsonToken first = yaml.nextToken();
        if (first == null) {
            return EMPTY;
        }
        if (first != JsonToken.START_OBJECT) {
            throw new StartupException(
                    TypedFile.name(file) + " must hold keys and values, such as 'listen: 127.0.0.1:7420'");
        }
        Map<String, Given> values = new HashMap<>();
        List<Schedule> schedules = new ArrayList<>();
        while (yaml.nextToken() == JsonToken.FIELD_NAME) {
            String key = yaml.currentName();
            String place = TypedFile.place(file, yaml.currentTokenLocation());
            if (!KEYS.contains(key)) {
                throw TypedFile.unknownKey(place, key, KEYS);
            }
            yaml.nextToken();
            if (key.equals(SCHEDULES)) {
                readSchedules(yaml, file, schedules);
            } else {
                values.put(key, new Given(value(yaml, key, place), place + ", " + key));
            }
        }
        return new ConfigFile(values, List.copyOf(schedules));
    }

    private static String value(JsonParser yaml, String key, String place) throws IOException {
        if (yaml.currentToken().isScalarValue() && !yaml.hasToken(JsonToken.VALUE_NULL)) {
            return yaml.getText();
        }
        if (!key.endsWith("peers")) {
            throw new StartupException(place + ": " + key + " needs a single value");
        }
        // In YAML, people write the nodes as a list of ID=HOST:PORT, or as a map.
        JsonNode nodes = yaml.readValueAsTree();
        Stream<String> entries = nodes.isObject()
                ? nodes.propertyStream()
                        .map(node -> node.getKey() + "=" + node.getValue().asText())
                : nodes.valueStream().map(node -> node.isTextual() ? node.asText() : node.toString());
        return entries.collect(Collectors.joining(","));
    }

    private static void readSchedules(JsonParser yaml, Path file, List<Schedule> schedules) throws IOException {
        if (yaml.hasToken(JsonToken.VALUE_NULL)) {
            return;
        }
        String place = TypedFile.place(file, yaml.currentTokenLocation());
        if (!yaml.hasToken(JsonToken.START_ARRAY)) {
            throw new StartupException(place + ": schedules is a list, each entry starting with '- every:'");
        }
        while (yaml.nextToken() != JsonToken.END_ARRAY) {
            place = TypedFile.place(file, yaml.currentTokenLocation());
            Entry entry = Objects.requireNonNullElseGet(yaml.readValueAs(Entry.class), Entry::new);
            try {
                schedules.add(Schedule.of(entry.every, entry.operation));
            } catch (ProblemException wrong) {
                throw new StartupException(place + ": " + wrong.problem().detail(), wrong);
            }
            if (schedules.size() > MAX_SCHEDULES) {
                throw new StartupException(place + ": there may be at most " + MAX_SCHEDULES + " schedules");
            }
        }
    }

    /** Not a record, since Jackson names a record's unknown key only at the end of its entry, on another line. */
    private static final class Entry {
        @JsonProperty
        @Nullable
        String every;

        @JsonProperty
        @Nullable
        OperationRequest operation;
    }
}
