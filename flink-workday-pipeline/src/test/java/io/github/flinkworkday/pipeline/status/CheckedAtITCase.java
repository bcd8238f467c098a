package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.testing.OnEachDestination;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@OnEachDestination
class CheckedAtITCase extends PipelineTestBase {
    @Test
    void dbtGetsItFromAHistoryThatAnEarlierReleaseMade() {
        incremental();
        put("A 03-02 1", "B 03-09 1");
        RowType earlier =
                (RowType)
                        LogicalTypeParser.parse(
                                """
            ROW<run_id STRING, table_name STRING, update_kind STRING, started_at TIMESTAMP_LTZ(6),
            ended_at TIMESTAMP_LTZ(6), `result` STRING, date_range STRING, requests BIGINT,
            rows_read BIGINT, rows_inserted BIGINT, rows_updated BIGINT, rows_deleted BIGINT,
            mark_before STRING, mark_after STRING, error_kind STRING, error STRING>""",
                                getClass().getClassLoader());
        Row old = Row.withNames();
        Map.of(
                        "run_id",
                        "old",
                        "table_name",
                        "other",
                        "started_at",
                        clock.instant(),
                        "result",
                        "done")
                .forEach(old::setField);
        try (Ledger ledger =
                tables().get(0)
                        .destination()
                        .ledger(TableName.of("fin", "_workday_runs"), earlier, 1)) {
            ledger.replace(List.of(), List.of(old));
        }
        assertThat(status().text()).isEqualTo("fin.journal never");

        assertThat(run().messages()).doesNotContain("Warning");
        clock.advance(Duration.ofDays(1));
        run();

        String sources = DbtSources.of(tables(), location -> "warehouse");
        assertThat(sources).contains("name: journal__checked", "count: 864");
        String checkedAt =
                sources.substring(
                                sources.indexOf("select max(checked_at)"),
                                sources.lastIndexOf("freshness:"))
                        .replaceFirst("\\{\\{.*}}", "fin._workday_runs");
        assertThat(query("SELECT (" + checkedAt + ") = TIMESTAMPTZ '" + clock.instant() + "'"))
                .singleElement()
                .asString()
                .startsWith("t");
        assertThat(query("SELECT table_name FROM fin._workday_runs WHERE run_id = 'old'"))
                .containsExactly("other");
        try (Ledger ledger =
                tables().get(0)
                        .destination()
                        .ledger(TableName.of("fin", "_workday_runs"), earlier, 1)) {
            assertThatThrownBy(() -> ledger.replace(List.of(), List.of(old)))
                    .hasMessageContaining("format version 2");
        }
    }
}
