package io.fleetpoint.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitecturePageTest {
    @Test
    void eachNameLeadsToExactlyOneFile() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String parent : List.of("..", "../integrations")) {
            for (Path module : list(Files.list(Path.of(parent)))) {
                Path root = module.resolve("src/main/java");
                if (Files.isDirectory(root)) {
                    sources.addAll(list(Files.walk(root)));
                }
            }
        }
        List<String> names = Pattern.compile("`([a-z]+/[A-Z]\\w+)`")
                .matcher(Files.readString(Path.of("../docs/architecture.md")))
                .results()
                .map(found -> found.group(1))
                .toList();
        assertThat(names).isNotEmpty().allSatisfy(name -> assertThat(sources)
                .filteredOn(source -> source.endsWith(name + ".java"))
                .as(name)
                .hasSize(1));
    }

    private static List<Path> list(Stream<Path> paths) {
        try (paths) {
            return paths.toList();
        }
    }
}
