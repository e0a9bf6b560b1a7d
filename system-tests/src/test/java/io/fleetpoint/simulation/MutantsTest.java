package io.fleetpoint.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks that the mutants, the markers and the manual agree. {@link MutantsIT} compiles and runs the mutants. */
class MutantsTest {
    private static RuleMarkers markers;

    @BeforeAll
    static void findMarkers() throws IOException {
        markers = RuleMarkers.scan();
    }

    @Test
    void everyMutantFitsItsMarkedCodeAndChangesIt() throws IOException {
        for (Mutant mutant : Mutants.all()) {
            Map<Path, String> sources = mutant.sources(markers);
            assertThat(sources).as("%s", mutant).isNotEmpty();
            for (Path file : sources.keySet()) {
                ParsedSource changed = ParsedSource.parse(file, sources.get(file));
                assertThat(changed.text())
                        .as("%s", mutant)
                        .isNotEqualTo(Files.readString(RuleMarkers.REPOSITORY.resolve(file)));
            }
        }
    }

    @Test
    void everyMarkerIsUsedByAMutant() {
        assertThat(Mutants.all().stream()
                        .flatMap(mutant -> mutant.edits().stream())
                        .map(Edit::rule))
                .hasSameElementsAs(markers.rules());
    }

    @Test
    void theManualNamesEveryRuleAndNoOther() throws IOException {
        String page = Files.readString(RuleMarkers.REPOSITORY.resolve("docs/simulation.md"));
        List<String> named = Pattern.compile("`([a-z]+(?:-[a-z]+)+)`")
                .matcher(page.substring(page.indexOf("## The rules")))
                .results()
                .map(rule -> rule.group(1))
                .toList();

        assertThat(named).hasSameElementsAs(markers.rules());
    }

    @Test
    void anEditThatNamesTheProductIsRefused() {
        assertThatThrownBy(() -> Edit.replace("silence-ends", "$clock.nanos()", "0"))
                .hasMessageContaining("use a placeholder for nanos");
    }

    @Test
    void anEditThatNoLongerFitsSaysWhere() {
        assertThatThrownBy(() -> Edit.replace("allow-for-drift", "$left - $left / 7", "$left")
                        .apply(markers, new HashMap<>()))
                .hasMessageContainingAll("allow-for-drift", ".java", "no longer has the shape");
    }
}
