package io.fleetpoint.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulation can fail. It compiles and warms up each mutant anew, which is too slow for every build. */
@Tag("real-parts")
class MutantsIT {
    /** A hunt ends at the first seed that shows the breach; a few need two leaders at just the wrong moment. */
    private static final int MOST_SEEDS = 10_000;

    private static RuleMarkers markers;

    @BeforeAll
    static void findMarkers() throws IOException {
        markers = RuleMarkers.scan();
    }

    /** {@code -Dmutant=TEXT} chooses those whose rule or flaw contains the text. */
    static Stream<Mutant> chosen() {
        return Mutants.all().stream().filter(mutant -> mutant.toString().contains(System.getProperty("mutant", "")));
    }

    @ParameterizedTest
    @MethodSource("chosen")
    void theSimulationFailsWithout(Mutant mutant) throws Exception {
        Optional<String> breach = mutant.hunt(markers, MOST_SEEDS);

        assertThat(breach)
                .as("a seed that breaks %s under %s", mutant.breaks(), mutant)
                .isPresent();
        System.out.println(mutant + " -> " + breach.orElseThrow());
    }
}
