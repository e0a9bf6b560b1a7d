package io.fleetpoint.integrations;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads each artifact's classes from its own folder, because the weaver's jar has relocated copies of others. */
class ArchitectureTest {
    @ParameterizedTest
    @ValueSource(strings = {"calls", "jdbc", "kafka", "servlet", "vertx", "spring-boot-starter", "weaver"})
    void anIntegrationHasNoPackageCycleAndUsesNoInternalPackage(String artifact) {
        JavaClasses classes = new ClassFileImporter().importPath(Path.of("..", artifact, "target", "classes"));

        slices().matching("io.fleetpoint.(**)").should().beFreeOfCycles().check(classes);
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.fleetpoint..internal..")
                .because("code that several artifacts need belongs in a support package")
                .check(classes);
    }
}
