package io.github.flinkworkday.incremental.testing;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;

import com.tngtech.archunit.core.domain.JavaClasses;
import org.junit.jupiter.api.Test;

import java.util.List;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

/** The rules of architecture that hold for the store and for the loads alike. */
public abstract class LibraryRules {
    private final JavaClasses own;
    private final List<String> layers;

    /** Each of the layers, which are packages, may use those before it. */
    protected LibraryRules(JavaClasses own, List<String> layers) {
        this.own = own;
        this.layers = layers;
    }

    @Test
    void dependenciesPointOneWay() {
        classes().should().resideInAnyPackage(layers.toArray(String[]::new)).check(own);
        for (int i = 1; i < layers.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(layers.subList(0, i).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(layers.get(i))
                    .check(own);
        }
    }

    @Test
    void noInternalsOfFlinkAreUsed() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.flink.table.planner..",
                        "org.apache.flink.table.runtime..",
                        "org.apache.flink.runtime..")
                .check(own);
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
                .check(own);
    }
}
