package io.fleetpoint.coordinator.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.coordinator.core.model.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenFileTest {
    private static final String SECRET = "s3cr3t-0123456789abcdef";

    @TempDir
    Path folder;

    @Test
    void aByteOrderMarkCrlfAndCommentsChangeNothing() throws IOException {
        String text =
                "\uFEFF# who may do what\r\ntokens:\r\n  - name: ci # the pipeline\r\n    role: operator\r\n    token: "
                        + SECRET + "  \r\n    selector: app=billing\r\n";

        try (TokenReloader watch = new TokenReloader(Files.writeString(folder.resolve("tokens.yaml"), text))) {
            Permissions permissions = watch.tokens().find(SECRET).permissions();
            assertThat(permissions.name() + " " + permissions.role() + " " + permissions.scope())
                    .isEqualTo("ci OPERATOR app=billing");
            assertThat(watch.tokens().find(SECRET + "x")).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{name: a, rol: admin, token: SECRET}                   | line 2: unknown key 'rol'",
                "{name: a, role: admin, SECRET}                         | line 2: unknown key 's3c...'",
                "{name: a, role: SECRET, token: admin}                  | line 2: role must be one of",
                "{name: a, role: admin, token: short}                   | line 2: token must be 16",
                "{name: a, role: admin, token: SECRET, selector: }      | line 2: selector must be",
                "{name: a, role: admin, token: SECRET, selector: \" \"} | line 2: selector must be",
                "{name: a, role: admin, token: \"SECRET}                | is not valid YAML",
                "SECRET                                                 | wrong kind of value"
            })
    void aMistakeIsNamedWithItsLineAndNeverWithAToken(String entry, String complaint) {
        assertThatThrownBy(() ->
                        TokenFile.parse(Path.of("tokens.yaml"), "tokens:\n  - " + entry.replace("SECRET", SECRET)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(complaint)
                .hasMessageNotContaining(SECRET.substring(4));
    }
}
