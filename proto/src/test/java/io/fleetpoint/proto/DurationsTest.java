package io.fleetpoint.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "250ms,250",
        "2s,2000",
        "1m30s,90000",
        "1.5s,1500",
        "' 1m 30s ',90000",
        "1s500ms,1500",
        "PT2S,2000",
        "7d,604800000"
    })
    void readsWhatPeopleType(String text, long millis) {
        assertThat(Durations.parse(text)).isEqualTo(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s", "-2s", "2x", "30s1m", "1s1s", "1m30", "PT-2S", "999999999999d"})
    void refusesTheRestAndQuotesIt(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @Test
    void aBareNumberIsAmbiguous() {
        assertThatThrownBy(() -> Durations.parse("10")).hasMessage("'10' has no unit; write 10s or 10ms");
    }

    @Property(seed = "1", tries = 500)
    void readsBackWhatItWrites(@ForAll @LongRange(max = 300_000_000_000L) long millis) {
        assertThat(Durations.parse(Durations.format(Duration.ofMillis(millis)))).isEqualTo(Duration.ofMillis(millis));
    }

    @Property(seed = "2", tries = 2000)
    void anyTextIsADurationInRangeOrAClearRefusal(
            @ForAll @Chars({'0', '1', '9', '.', '-', ' ', 'm', 's', 'h', 'd', 'P', 'T', 'S'}) @StringLength(max = 8)
                    String text) {
        try {
            assertThat(Durations.parse(text)).isBetween(Duration.ZERO, Duration.ofDays(3650));
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining("'" + text.strip() + "'");
        }
    }
}
