package io.fleetpoint.coordinator.server;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the server's YAML file. */
final class ConfigFile {
    private ConfigFile() {}

    static Map<String, Given> read(Path file, List<String> keys) {
        String name = Text.oneLine(file.toString());
        try (JsonParser yaml = new YAMLFactory().createParser(Files.readString(file))) {
            return entries(yaml, name, keys);
        } catch (JsonProcessingException e) {
            throw new StartupException(name + " is not valid YAML: " + Causes.describe(e), e);
        } catch (IOException e) {
            throw new StartupException("cannot read the config file " + name + ": " + Causes.describe(e), e);
        }
    }

    private static Map<String, Given> entries(JsonParser yaml, String name, List<String> keys) throws IOException {
        Map<String, Given> entries = new HashMap<>();
        JsonToken first = yaml.nextToken();
        if (first == null) {
            return entries;
        }
        if (first != JsonToken.START_OBJECT) {
            throw new StartupException(name + " must hold keys and values, such as 'listen: 127.0.0.1:7420'");
        }
        while (yaml.nextToken() == JsonToken.FIELD_NAME) {
            String key = yaml.currentName();
            String place = name + ", line " + yaml.currentTokenLocation().getLineNr();
            if (!keys.contains(key)) {
                throw new StartupException(
                        place + ": unknown key " + Text.quote(key) + "; known keys: " + String.join(", ", keys));
            }
            JsonToken value = yaml.nextToken();
            if (!value.isScalarValue() || value == JsonToken.VALUE_NULL) {
                throw new StartupException(place + ": " + key + " needs a single value");
            }
            if (entries.put(key, new Given(yaml.getText(), place + ", " + key)) != null) {
                throw new StartupException(place + ": " + key + " is set twice");
            }
        }
        if (yaml.nextToken() != null) {
            throw new StartupException(name + " must hold only one YAML document");
        }
        return entries;
    }
}
