package io.fleetpoint.agent.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private final Map<Setting, String> builder = new HashMap<>();
    private final Map<String, String> properties = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();

    @Test
    void withNothingSetTheAgentIsInertAndHasTheDocumentedDefaults() {
        Settings settings = read(Map.of());
        assertThat(settings.coordinators()).isEmpty();
        assertThat(settings.protocol().name())
                .endsWith("-" + ProcessHandle.current().pid());
        assertThat(settings.protocol().maxPause()).hasMinutes(2);
        assertThat(settings.protocol().joinTimeout()).hasSeconds(3);
        assertThat(settings.protocol().hookTimeout()).hasSeconds(5);
    }

    @Test
    void theBuilderBeatsAPropertyWhichBeatsAVariableUnlessItIsBlank() {
        environment.put("FLEETPOINT_NAME", "variable");
        properties.put("fleetpoint.name", " ");
        assertThat(read(Map.of()).protocol().name()).isEqualTo("variable");
        properties.put("fleetpoint.name", "property");
        assertThat(read(Map.of()).protocol().name()).isEqualTo("property");
        builder.put(Setting.NAME, "builder");
        assertThat(read(Map.of()).protocol().name()).isEqualTo("builder");
    }

    @Test
    void readsListsAndForeverAndNeverShowsTheToken() {
        environment.put("FLEETPOINT_COORDINATOR", "http://One:7420/, http://one:7420,https://two/fleet");
        environment.put("FLEETPOINT_LABELS", "app=billing, zone=a");
        environment.put("FLEETPOINT_JOIN_TIMEOUT", "forever");
        environment.put("FLEETPOINT_TOKEN", "s3cret");
        Settings settings = read(Map.of("zone", "b"));
        assertThat(settings.coordinators())
                .map(Endpoint::toString)
                .containsExactly("http://one:7420", "https://two:443/fleet");
        assertThat(settings.protocol().labels()).isEqualTo(Map.of("app", "billing", "zone", "b"));
        assertThat(settings.protocol().joinTimeout()).isNull();
        assertThat(settings.toString()).doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        FLEETPOINT_COORDINATOR  | localhost:7420      | is not a coordinator
        FLEETPOINT_COORDINATOR  | http://u:s3cret@one | set a token
        FLEETPOINT_LABELS       | app                 | is not a label
        FLEETPOINT_LABELS       | a=1,a=2             | given twice
        FLEETPOINT_TOKEN        | s3cret with spaces  | visible ASCII
        FLEETPOINT_MAX_PAUSE    | 30                  | has no unit
        FLEETPOINT_HOOK_TIMEOUT | 0s                  | at least 1ms
        FLEETPOINT_DEBUG        | yes                 | true or false
        """)
    void aBadValueNamesItsSourceAndTheCause(String variable, String value, String cause) {
        environment.put(variable, value);
        assertThatThrownBy(() -> read(Map.of()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(variable + ": ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }

    private Settings read(Map<String, String> labels) {
        return Settings.read(new SettingSources(builder, properties::get, environment::get), labels);
    }
}
