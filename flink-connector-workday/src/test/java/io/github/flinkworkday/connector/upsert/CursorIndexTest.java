package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.api.common.state.MapStateDescriptor;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import static io.github.flinkworkday.connector.upsert.KeyedStep.row;
import static org.assertj.core.api.Assertions.assertThat;

class CursorIndexTest {
    private static final ReportTable TABLE = KeyedStep.table("ID STRING, Posted DATE, A INT");

    @Test
    void aSearchVisitsTheKeysOfItsWeeksWhereverTheyHaveMovedAndNoOthers() throws Exception {
        try (KeyedStep step = new KeyedStep(TABLE, null)) {
            var operator = step.flink.getOperator();
            CursorIndex index =
                    new CursorIndex(
                            new KeyGroups(operator, operator.getRuntimeContext().getTaskInfo()),
                            operator.getKeyedStateStore()
                                    .getMapState(
                                            new MapStateDescriptor<>(
                                                    "test", Long.class, byte[].class)),
                            TABLE.shape);
            Random random = new Random(1);
            Map<String, ReportRow> stored = new HashMap<>();
            for (int edit = 1; edit <= 2000; edit++) {
                String key = "k" + random.nextInt(300);
                ReportRow row =
                        random.nextInt(5) == 0
                                ? null
                                : row(TABLE, 1, key, 1 + random.nextInt(31), 0);
                operator.setCurrentKey(key);
                index.move(row == null ? stored.remove(key) : stored.put(key, row), row);
                if (edit % 100 == 0) {
                    // Weeks are counted from 1970, and so begin on a Thursday.
                    long thursday = Journal.day("03-05").toEpochDay() + 7L * random.nextInt(3);
                    Range week = new Range(thursday, thursday + 6);
                    List<String> visited = new ArrayList<>();
                    index.forEachNear(List.of(new Range(thursday + 1, thursday + 2)), visited::add);
                    assertThat(visited)
                            .containsExactlyInAnyOrderElementsOf(
                                    stored.keySet().stream()
                                            .filter(
                                                    each ->
                                                            week.contains(
                                                                    stored.get(each).cursor()))
                                            .toList());
                }
            }
        }
    }
}
