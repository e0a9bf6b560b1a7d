package io.fleetpoint.coordinator.server;

import io.fleetpoint.coordinator.api.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a server with every kind of token: one named after each role, and {@code scoped-ROLE} with a selector. */
final class TokenServer {
    static final String SCOPE = "name in (mine,ours)";
    static final List<String> CALLERS = Stream.of(Role.values())
            .flatMap(role -> Stream.of(role.word(), "scoped-" + role.word()))
            .toList();

    private TokenServer() {}

    static TestServer start(Path folder) throws IOException {
        Path tokens = Files.writeString(
                folder.resolve("tokens.yaml"),
                CALLERS.stream()
                        .map(name -> "  - {name: " + name + ", token: " + token(name) + ", role: "
                                + name.replace("scoped-", "")
                                + (name.startsWith("scoped-") ? ", selector: '" + SCOPE + "'" : "") + "}\n")
                        .collect(Collectors.joining("", "tokens:\n", "")));
        return new TestServer(Settings.load(
                Map.of(
                        "redial-wait",
                        "0s",
                        "listen",
                        "127.0.0.1:0",
                        "data-dir",
                        folder.resolve("data").toString(),
                        "tokens",
                        tokens.toString()),
                Map.of()));
    }

    static String token(String caller) {
        return "0123456789abcdef-" + caller;
    }

    static String[] as(String caller) {
        return new String[] {"Authorization", "Bearer " + token(caller)};
    }
}
