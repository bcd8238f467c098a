package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

import java.io.Serializable;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

class ArchitectureTest {
    private static final String ROOT = "io.github.flinkworkday.connector";
    private static final JavaClasses CODE =
            new ClassFileImporter()
                    .withImportOption(new ImportOption.DoNotIncludeTests())
                    .importPackages(ROOT);

    @Test
    void dependenciesPointOneWay() {
        var layers =
                layeredArchitecture()
                        .consideringOnlyDependenciesInLayers()
                        .ensureAllClassesAreContainedInArchitecture()
                        .layer("entry")
                        .definedBy(ROOT, ROOT + ".table", ROOT + ".catalog", ROOT + ".batch");
        layers = layers.layer("spec").definedBy(ROOT + ".spec", ROOT + ".config");
        for (String name :
                List.of(
                        "error",
                        "update",
                        "budget",
                        "http",
                        "row",
                        "protocol",
                        "response",
                        "driver",
                        "source",
                        "upsert")) {
            layers = layers.layer(name).definedBy(ROOT + "." + name + "..");
        }
        layers.whereLayer("error")
                .mayNotAccessAnyLayer()
                .whereLayer("update")
                .mayOnlyAccessLayers("error")
                .whereLayer("budget")
                .mayOnlyAccessLayers("error")
                .whereLayer("http")
                .mayOnlyAccessLayers("error", "budget")
                .whereLayer("row")
                .mayOnlyAccessLayers("error")
                .whereLayer("protocol")
                .mayOnlyAccessLayers("error", "budget", "http", "row")
                .whereLayer("spec")
                .mayOnlyAccessLayers("error", "update", "budget", "http", "row", "protocol")
                .whereLayer("response")
                .mayOnlyBeAccessedByLayers("driver", "source", "upsert", "entry")
                .whereLayer("driver")
                .mayOnlyBeAccessedByLayers("source", "upsert", "entry")
                .whereLayer("source")
                .mayOnlyBeAccessedByLayers("upsert", "entry")
                .whereLayer("upsert")
                .mayOnlyBeAccessedByLayers("entry")
                .whereLayer("entry")
                .mayNotBeAccessedByAnyLayer()
                .check(CODE);
    }

    @Test
    void theRulesOfAnUpdateKnowNeitherFlinkNorInputAndOutput() {
        classes()
                .that()
                .resideInAPackage(ROOT + ".update..")
                .should()
                .onlyDependOnClassesThat(
                        JavaClass.Predicates.resideInAnyPackage(
                                        ROOT + "..",
                                        "java.lang..",
                                        "java.util..",
                                        "java.time..",
                                        "javax.annotation",
                                        "org.apache.flink.annotation")
                                .or(JavaClass.Predicates.type(Serializable.class)))
                .check(CODE);
    }

    /** A status is an event, so that it can travel in a job. */
    @Test
    void theCoreNeedsFlinksTypesButNotItsRuntime() {
        String[] core =
                Stream.of(
                                "spec",
                                "update",
                                "budget",
                                "http",
                                "row",
                                "protocol",
                                "response",
                                "driver")
                        .map(name -> ROOT + "." + name + "..")
                        .toArray(String[]::new);
        var ofJobs =
                JavaClass.Predicates.resideInAnyPackage(
                        "org.apache.flink.api..",
                        "org.apache.flink.connector..",
                        "org.apache.flink.metrics..",
                        "org.apache.flink.runtime..",
                        "org.apache.flink.streaming..",
                        "org.apache.flink.table.connector..",
                        "org.apache.flink.table.runtime..");
        noClasses()
                .that()
                .resideInAnyPackage(core)
                .should()
                .dependOnClassesThat(
                        ofJobs.and(
                                DescribedPredicate.not(
                                        JavaClass.Predicates.simpleName("SourceEvent"))))
                .check(CODE);
    }

    @Test
    void raasIsKnownOnlyWhereTheProtocolIsChosen() {
        var raas =
                JavaClass.Predicates.resideInAPackage(ROOT + ".protocol.raas")
                        .or(JavaClass.Predicates.simpleName("ReportFormat"));
        noClasses()
                .that()
                .resideOutsideOfPackages(ROOT + ".protocol.raas", ROOT + ".row.decoder")
                .and()
                .doNotHaveSimpleName("EndpointOptions")
                .should()
                .dependOnClassesThat(raas)
                .check(CODE);
    }

    @Test
    void theDriverHasNoThreadAndNoClock() {
        noClasses()
                .that()
                .haveSimpleName("UpdateDriver")
                .or()
                .haveSimpleName("TableBudget")
                .or()
                .haveSimpleName("Turns")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Thread.class, Clock.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(CODE);
    }

    @Test
    void theConnectorKnowsNoOtherModule() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.github.flinkworkday.incremental..",
                        "io.github.flinkworkday.simulator..",
                        "io.github.flinkworkday.cli..")
                .check(CODE);
    }

    @Test
    void everyPublicClassSaysWhetherItIsApi() {
        classes()
                .that()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .should()
                .beAnnotatedWith(Internal.class)
                .orShould()
                .beAnnotatedWith(PublicEvolving.class)
                .check(CODE);
        assertThat(
                        CODE.stream()
                                .filter(
                                        type ->
                                                type.isTopLevelClass()
                                                        && type.isAnnotatedWith(
                                                                PublicEvolving.class))
                                .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder(
                        "WorkdaySource",
                        "WorkdaySourceBuilder",
                        "WorkdayOptions",
                        "WorkdayException",
                        "Change");
    }

    /** Flink has no public way to visit all keys, nor to stop a job without restarts. */
    @Test
    void flinksRuntimeIsUsedOnlyByTheKeyedStepAndForErrors() {
        noClasses()
                .that(
                        DescribedPredicate.not(
                                JavaClass.Predicates.belongToAnyOf(Errors.class)
                                        .or(
                                                JavaClass.Predicates.resideInAPackage(
                                                        ROOT + ".upsert"))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.runtime..",
                        "org.apache.flink.streaming.runtime..",
                        "org.apache.flink.table.runtime..",
                        "org.apache.flink.table.planner..")
                .check(CODE);
    }
}
