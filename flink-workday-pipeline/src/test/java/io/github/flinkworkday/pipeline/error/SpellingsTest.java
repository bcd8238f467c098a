package io.github.flinkworkday.pipeline.error;

import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.spec.Specification;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class SpellingsTest {
    private final Map<String, String> spellings = Spellings.concerning("Memo");

    @Test
    void eachIsOfAnOptionOrARemedy() {
        assertThat(spellings.keySet())
                .filteredOn(key -> !Specification.isOption(key))
                .isNotEmpty()
                .isSubsetOf(Stream.of(Remedy.values()).map(Remedy::name).toList());
    }

    @ParameterizedTest
    @EnumSource
    void noRemedySpeaksOfSqlOrAJobsState(Remedy remedy) {
        assertThat(remedy.sentence(spellings))
                .doesNotContain(
                        "'url'",
                        "sequence-by",
                        "PRIMARY KEY",
                        "primary key",
                        "rewind-to",
                        "initial-offset",
                        "sink",
                        "Declare");
    }
}
