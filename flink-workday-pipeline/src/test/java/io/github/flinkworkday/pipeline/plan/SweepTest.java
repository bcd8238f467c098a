package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;

import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.Test;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

class SweepTest {
    @Test
    void centuriesAreReadInFewCommitsThatLeaveOutNoDay() {
        Shape shape =
                new Specification(
                                Map.of(
                                        "url",
                                        "https://wd.example/ccx/api/wql/v1/acme",
                                        "wql.query",
                                        "SELECT hired FROM workers"))
                        .table(
                                RowType.of(
                                        new LogicalType[] {new DateType()}, new String[] {"hired"}),
                                List.of(),
                                "hired",
                                List.of(),
                                List.of())
                        .shape;
        Days days =
                Days.of(
                        LocalDate.of(217, 1, 1).toEpochDay(),
                        LocalDate.of(2026, 3, 10).toEpochDay());
        Sweep sweep =
                new Sweep(
                        SweepSchedule.NONE.only(days, days.last()),
                        days,
                        Days.NONE,
                        Instant.EPOCH,
                        1_000_000,
                        /* comparesOnly= */ false);

        List<Days> commits = sweep.commits(shape);

        assertThat(commits).hasSize(25);
        assertThat(commits.get(0).count()).isEqualTo(366);
        assertThat(commits.stream().reduce(Days.NONE, Days::plus)).hasToString(days.toString());
    }
}
