package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.testing.LibraryRules;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import java.util.List;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

class ArchitectureTest extends LibraryRules {
    private static final String ROOT = "io.github.flinkworkday.incremental";
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .withImportOption(location -> !location.contains("flink-workday-store"))
                    .importPackages(ROOT);

    /** Each may use those before it. */
    private static final List<String> LAYERS =
            List.of(
                    ROOT + ".definition",
                    ROOT + ".job",
                    ROOT + ".plan",
                    ROOT + ".analysis",
                    ROOT + ".run",
                    ROOT + ".pit",
                    ROOT + ".load",
                    ROOT + ".catalog");

    ArchitectureTest() {
        super(CLASSES, LAYERS);
    }

    @Test
    void theLibraryKnowsNothingOfWorkday() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        ROOT + "..",
                        "",
                        "java..",
                        "javax.annotation..",
                        "com.fasterxml.jackson.core..",
                        "org.apache.flink..",
                        "org.slf4j")
                .check(CLASSES);
    }
}
