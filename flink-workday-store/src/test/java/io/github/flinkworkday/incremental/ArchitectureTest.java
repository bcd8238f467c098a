package io.github.flinkworkday.incremental;

import io.github.flinkworkday.incremental.testing.LibraryRules;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import java.util.List;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

class ArchitectureTest extends LibraryRules {
    private static final String ROOT = "io.github.flinkworkday.incremental";
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages(ROOT);

    /** Each may use those before it. */
    private static final List<String> LAYERS =
            List.of(
                    ROOT,
                    ROOT + ".destination",
                    ROOT + ".value",
                    ROOT + ".address",
                    ROOT + ".sql",
                    ROOT + ".warehouse",
                    ROOT + ".scratch",
                    ROOT + ".duckdb",
                    ROOT + ".postgres",
                    ROOT + ".log",
                    ROOT + ".commit",
                    ROOT + ".mirror");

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
                        "org.apache.flink..",
                        "org.slf4j",
                        "com.fasterxml.jackson.core..",
                        "org.snakeyaml.engine.v2.api",
                        "org.duckdb",
                        "org.postgresql..")
                .check(CLASSES);
    }

    @Test
    void aCommitNeedsNoPlanner() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.api..", "org.apache.flink.table.catalog..")
                .check(CLASSES);
    }

    @Test
    void eachDriverIsNeededOnlyForItsOwnWarehouse() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..duckdb")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.duckdb..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("..postgres")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.postgresql..")
                .check(CLASSES);
    }
}
