package io.fleetpoint.coordinator.core.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetpoint.coordinator.log.Enrolled;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SelectorTest {
    static final Enrolled AGENT = Enrolled.newBuilder()
            .setName("billing-1")
            .putLabels("app", "billing")
            .putLabels("zone", "a")
            .build();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "*|true", "app=billing|true", "app == billing|true", "app=search|false", "app!=search|true",
                        "tier!=web|true",
                "zone in (a, b)|true", "zone notin (a,b)|false", "tier notin (web)|true", "tier in (web)|false",
                        "zone|true", "tier|false",
                "!canary|true", "!zone|false", "name=billing-1|true", "app=billing,zone in (b),!canary|false",
                        "app=|false"
            })
    void matchesAsKubernetesDoes(String selector, boolean matches) {
        assertThat(Selector.parse(selector).matches(AGENT)).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "app=billing,|needs a label at its end",
                "app billing|needs =, !=, in, notin or a comma at 'billing'",
                "zone in a|needs (",
                "zone in (a|needs a comma or )",
                "zone in ()|needs a value",
                "app=bill*|label value 'bill*'",
                "app=a zone=b|needs a comma at 'zone=b'"
            })
    void saysWhereAMistakeIs(String selector, String message) {
        assertThatThrownBy(() -> Selector.parse(selector)).hasMessageContaining(message);
    }

    @Property(seed = "1", tries = 3000)
    void anyTextIsRefusedClearlyOrKeepsItsMeaningInCanonicalForm(@ForAll("typed") String text) {
        Selector selector;
        try {
            selector = Selector.parse(text);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining("selector");
            return;
        }
        Selector again = Selector.parse(selector.toString());
        assertThat(again).hasToString(selector.toString());
        assertThat(again.matches(AGENT)).isEqualTo(selector.matches(AGENT));
    }

    @Provide
    Arbitrary<String> typed() {
        return Arbitraries.of(
                        "app",
                        "zone",
                        "a",
                        "billing",
                        "=",
                        "!=",
                        "!",
                        ",",
                        " in (",
                        " notin (",
                        ")",
                        " ",
                        "*",
                        "\n",
                        "é")
                .list()
                .ofMaxSize(6)
                .map(words -> String.join("", words));
    }

    @Property(tries = 3000, seed = "6")
    void aSelectorThatIsWithinAnotherMatchesNoAgentOutsideIt(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> tests = List.of("a", "!a", "a=x", "a=y", "a!=x", "a in (x,y)", "a notin (x,y)", "b=x");
        Supplier<Selector> any =
                () -> Selector.parse(tests.get(random.nextInt(8)) + "," + tests.get(random.nextInt(8)));
        Selector inner = any.get();
        Selector outer = any.get();
        Enrolled.Builder agent = Enrolled.newBuilder();
        for (String key : List.of("a", "b")) {
            if (random.nextInt(4) > 0) {
                agent.putLabels(key, List.of("x", "y", "z").get(random.nextInt(3)));
            }
        }

        assertThat(inner.isWithin(outer) && inner.matches(agent.build()) && !outer.matches(agent.build()))
                .isFalse();
        assertThat(inner.and(outer).isWithin(outer)).isTrue();
        assertThat(inner.and(outer).matches(agent.build()))
                .isEqualTo(inner.matches(agent.build()) && outer.matches(agent.build()));
    }
}
