package io.github.flinkworkday.incremental;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import java.util.List;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

class ArchitectureTest {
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

    @Test
    void dependenciesPointOneWay() {
        classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(CLASSES);
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(LAYERS.subList(0, i).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(LAYERS.get(i))
                    .check(CLASSES);
        }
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
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.planner..",
                        "org.apache.flink.table.runtime..",
                        "org.apache.flink.runtime..")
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

    /** Those annotations are not kept at run time, but ArchUnit reads class files. */
    @Test
    void everyPublicClassSaysWhetherItIsApi() {
        classes()
                .that()
                .arePublic()
                .should()
                .beAnnotatedWith(PublicEvolving.class)
                .orShould()
                .beAnnotatedWith(Internal.class)
                .check(CLASSES);
    }
}
