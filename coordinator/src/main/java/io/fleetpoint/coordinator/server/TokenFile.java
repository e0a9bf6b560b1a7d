package io.fleetpoint.coordinator.server;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.fleetpoint.coordinator.access.Tokens;
import io.fleetpoint.coordinator.api.Role;
import io.fleetpoint.coordinator.core.Grant;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.proto.Names;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The YAML file of tokens. */
final class TokenFile {
    private static final int MAX_TOKENS = 1000;
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,4096}");

    private TokenFile() {}

    static List<Tokens.Bearer> parse(Path file, String text) {
        return TypedFile.parseYaml(file, text, true, yaml -> read(file, yaml));
    }

    private static List<Tokens.Bearer> read(Path file, JsonParser yaml) throws IOException {
        if (yaml.nextToken() != JsonToken.START_OBJECT) {
            throw new StartupException(TypedFile.name(file) + " must start with 'tokens:', followed by a list");
        }
        List<Tokens.Bearer> bearers = new ArrayList<>();
        Set<String> names = new HashSet<>();
        Set<String> secrets = new HashSet<>();
        while (yaml.nextToken() == JsonToken.FIELD_NAME) {
            String place = TypedFile.place(file, yaml.currentTokenLocation());
            if (!yaml.currentName().equals("tokens")) {
                throw TypedFile.unknownKey(place, TypedFile.shown(yaml.currentName(), true), List.of("tokens"));
            }
            if (yaml.nextToken() != JsonToken.START_ARRAY) {
                throw new StartupException(place + ": tokens is a list, each entry starting with '- name:'");
            }
            while (yaml.nextToken() != JsonToken.END_ARRAY) {
                place = TypedFile.place(file, yaml.currentTokenLocation());
                Entry entry = Objects.requireNonNullElseGet(yaml.readValueAs(Entry.class), Entry::new);
                bearers.add(entry.check(place));
                if (!names.add(entry.name) || !secrets.add(entry.token) || bearers.size() > MAX_TOKENS) {
                    throw new StartupException(
                            place + ": each of at most " + MAX_TOKENS + " entries needs a name and a token of its own");
                }
            }
        }
        return bearers;
    }

    /** Not a record, for the line of an unknown key. No message repeats a value, since it may be a misplaced token. */
    private static final class Entry {
        @JsonProperty
        @Nullable
        String name = "";

        @JsonProperty
        @Nullable
        String role = "";

        @JsonProperty
        @Nullable
        String token = "";

        /** Null if the key is there with no value, which must not pass for the whole fleet. */
        @JsonProperty
        @Nullable
        String selector = Names.ALL;

        Tokens.Bearer check(String place) {
            Role known = Stream.of(Role.values())
                    .filter(each -> each.word().equals(role))
                    .findFirst()
                    .orElseThrow(() -> new StartupException(place + ": role must be one of "
                            + Stream.of(Role.values()).map(Role::word).collect(Collectors.joining(", "))));
            if (name == null || !name.matches("[\\w.@-]{1,64}")) {
                throw new StartupException(place + ": name must be 1 to 64 ASCII letters, digits or _ . @ -");
            }
            if (token == null || !TOKEN.matcher(token).matches()) {
                throw new StartupException(
                        place + ": token must be 16 to 4096 visible ASCII characters; try 'openssl rand -hex 24'");
            }
            try {
                return new Tokens.Bearer(
                        new Grant(name, known, Selector.typed(Objects.requireNonNullElse(selector, ""))), token);
            } catch (IllegalArgumentException e) {
                throw new StartupException(place
                        + ": selector must be like app=billing, in quotes if it starts with ! or *, or be left out");
            }
        }
    }
}
