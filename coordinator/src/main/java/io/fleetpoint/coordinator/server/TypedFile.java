package io.fleetpoint.coordinator.server;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the small files that people write, and says where in one something is wrong. */
final class TypedFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final int SHOWN_CHARS = 12;
    private static final Pattern REPEATED = Pattern.compile("Duplicate field '(.*)'");

    interface Reader<T> {
        T read(JsonParser yaml) throws IOException;
    }

    private TypedFile() {}

    /** {@code what} is the kind of file, for messages. */
    static String read(Path file, String what) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new IOException("it is larger than 1 MiB");
            }
            return Files.readString(file).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new StartupException("cannot read the " + what + " " + name(file) + ": " + Causes.describe(e), e);
        }
    }

    static <T> T readYaml(Path file, String what, Reader<T> reader) {
        return parseYaml(file, read(file, what), false, reader);
    }

    /** If the file is {@code secret}, no message quotes enough of it to hold a token. */
    static <T> T parseYaml(Path file, String text, boolean secret, Reader<T> reader) {
        YAMLMapper mapper = YAMLMapper.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
        try (JsonParser yaml = mapper.createParser(text)) {
            T content = reader.read(yaml);
            if (yaml.nextToken() != null) {
                throw new StartupException(name(file) + " must hold only one YAML document");
            }
            return content;
        } catch (UnrecognizedPropertyException e) {
            throw unknownKey(place(file, e.getLocation()), shown(e.getPropertyName(), secret), e.getKnownPropertyIds());
        } catch (MismatchedInputException e) {
            String key = e.getPath().stream()
                    .map(JsonMappingException.Reference::getFieldName)
                    .filter(Objects::nonNull)
                    .reduce((outer, inner) -> inner)
                    .orElse("this entry");
            throw new StartupException(
                    place(file, e.getLocation()) + ": " + Text.oneLine(key) + " has the wrong kind of value", e);
        } catch (IOException e) {
            String where = e instanceof JsonProcessingException syntax ? place(file, syntax.getLocation()) : name(file);
            Matcher repeated = REPEATED.matcher(String.valueOf(e.getMessage()));
            if (repeated.lookingAt()) {
                throw new StartupException(
                        where + ": " + Text.oneLine(shown(repeated.group(1), secret)) + " is set twice", e);
            }
            throw new StartupException(where + " is not valid YAML" + (secret ? "" : ": " + Causes.describe(e)));
        }
    }

    static String shown(String word, boolean secret) {
        return secret && word.length() > SHOWN_CHARS ? word.substring(0, 3) + "..." : word;
    }

    static StartupException unknownKey(String place, String key, Collection<?> known) {
        return new StartupException(place + ": unknown key " + Text.quote(key) + "; known keys: "
                + known.stream().map(Object::toString).sorted().collect(Collectors.joining(", ")));
    }

    static String place(Path file, @Nullable JsonLocation location) {
        return name(file) + (location == null ? "" : ", line " + location.getLineNr());
    }

    static String name(Path file) {
        return Text.oneLine(file.toString());
    }
}
