package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.columns.Types;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

class SampleTest {
    @Test
    void countsEveryRowButKeepsOnlySoManyKeys() {
        Sample sample = new Sample(Types.rowOf(Map.of("id", new IntType())), List.of("id"));

        sample.add(GenericRowData.of(0));
        for (int id = 0; id < 2 * Sample.MOST_KEYS; id++) {
            sample.add(GenericRowData.of(id));
        }

        assertThat(sample.rows()).isEqualTo(2L * Sample.MOST_KEYS + 1);
        assertThat(sample.rowsWithKeysCompared()).isEqualTo(Sample.MOST_KEYS);
        assertThat(sample.repeats()).isOne();
    }
}
