package io.github.flinkworkday.lakehouse;

import org.apache.flink.annotation.Internal;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

class ArchitectureTest {
    private static final JavaClasses CLASSES =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages("io.github.flinkworkday.lakehouse");

    @Test
    void packagesDependOneWayAndAllIsInternal() {
        slices().matching("..lakehouse.(*)..").should().beFreeOfCycles().check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("..lakehouse.delta")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.delta..")
                .check(CLASSES);
        classes().that().arePublic().should().beAnnotatedWith(Internal.class).check(CLASSES);
    }

    @Test
    void aLakeNeedsNothingBehindTheStoresDeclaredFace() {
        noClasses()
                .should()
                .dependOnClassesThat(
                        resideInAPackage("..incremental.*..")
                                .and(
                                        resideOutsideOfPackages(
                                                "..incremental.destination",
                                                "..incremental.mirror",
                                                "..incremental.address",
                                                "..incremental.sql",
                                                "..incremental.value")))
                .check(CLASSES);
    }
}
