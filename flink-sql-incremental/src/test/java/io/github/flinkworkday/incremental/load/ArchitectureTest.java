package io.github.flinkworkday.incremental.load;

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
                        "com.fasterxml.jackson.core..",
                        "org.apache.flink..",
                        "org.slf4j")
                .check(CLASSES);
    }

    @Test
    void loadsNeedNoInternalsOfFlink() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.planner..",
                        "org.apache.flink.table.runtime..",
                        "org.apache.flink.runtime..")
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
