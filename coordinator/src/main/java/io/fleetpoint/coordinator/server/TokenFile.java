package io.fleetpoint.coordinator.server;

import io.fleetpoint.coordinator.access.Tokens;
import io.fleetpoint.coordinator.api.Role;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.selector.Selector;
import io.fleetpoint.proto.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The YAML file of tokens. */
final class TokenFile {
    private static final int MAX_TOKENS = 1000;
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,4096}");

    private TokenFile() {}

    static List<Tokens.Bearer> parse(Path file, String text) {
        YamlValue list = new YamlFile(file, text, true)
                .top(List.of("tokens"), "must start with 'tokens:', followed by a list")
                .get("tokens");
        if (list == null) {
            return List.of();
        }
        List<Tokens.Bearer> bearers = new ArrayList<>();
        Set<String> names = new HashSet<>();
        Set<String> secrets = new HashSet<>();
        for (YamlValue item : list.items("is a list, each entry starting with '- name:'")) {
            Entry entry = new Entry(item, item.fields(List.of("name", "role", "token", "selector")));
            Permissions permissions = entry.permissions();
            String token = entry.token();
            bearers.add(new Tokens.Bearer(permissions, token));
            if (!names.add(permissions.name()) || !secrets.add(token) || bearers.size() > MAX_TOKENS) {
                throw new StartupException(item.location() + ": each of at most " + MAX_TOKENS
                        + " entries needs a name and a token of its own");
            }
        }
        return bearers;
    }

    /** No message repeats a value, since it may be a misplaced token. */
    private record Entry(YamlValue item, Map<String, YamlValue> fields) {
        Permissions permissions() {
            String word = text("role");
            Role role = Stream.of(Role.values())
                    .filter(each -> each.word().equals(word))
                    .findFirst()
                    .orElseThrow(() -> mustBe(
                            "role",
                            "one of " + Stream.of(Role.values()).map(Role::word).collect(Collectors.joining(", "))));
            String name = text("name");
            if (!name.matches("[\\w.@-]{1,64}")) {
                throw mustBe("name", "1 to 64 ASCII letters, digits or _ . @ -");
            }
            try {
                // A key with no value must not pass for the whole fleet.
                return new Permissions(
                        name, role, Selector.typed(fields.containsKey("selector") ? text("selector") : Names.ALL));
            } catch (IllegalArgumentException e) {
                throw mustBe("selector", "like app=billing, in quotes if it starts with ! or *, or be left out");
            }
        }

        String token() {
            String token = text("token");
            if (!TOKEN.matcher(token).matches()) {
                throw mustBe("token", "16 to 4096 visible ASCII characters; try 'openssl rand -hex 24'");
            }
            return token;
        }

        private String text(String key) {
            YamlValue value = fields.get(key);
            return value == null || value.isNull() ? "" : value.text();
        }

        private StartupException mustBe(String key, String expected) {
            return new StartupException(
                    fields.getOrDefault(key, item).location() + ": " + key + " must be " + expected);
        }
    }
}
