package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.WorkdaySource;
import io.github.flinkworkday.connector.WorkdaySourceBuilder;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.DataTypes;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.LocalDate;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** A query of WQL in SQL and DataStream, with no option but its cursor. */
class QueryITCase {
    @RegisterExtension
    final Journal journal =
            new Journal()
                    .asQuery("SELECT ID, Posted, Amount FROM Journal")
                    .set("cursor.start", null);

    @RegisterExtension final PollingJob job = new PollingJob();

    @BeforeEach
    void addRows() {
        journal.tenant.wql().maxPageRows(3);
        journal.add("oldest", "01-01", 0)
                .add("edited", "01-02", 1)
                .add("gone", "01-03", 2)
                .add("undated", null, 3)
                .add("ahead", "12-24", 4)
                .add("last", "03-09", 5);
    }

    @Test
    void aBatchTableHasAllRowsAndAFilterOnItsCursorLosesNone() {
        assertThat(journal.selectAll()).isEqualTo(journal.expected());
        assertThat(
                        journal.select(
                                Journal.KEYED,
                                "SELECT ID FROM journal WHERE Posted > DATE '2026-06-01'"))
                .containsExactly("ahead");
    }

    @Test
    void aPollingTableFollowsEditsAndDeletesOfAnyDate() throws Exception {
        job.start(journal.set("scan.poll-interval", "10 ms"), 2, PollingITCase.RESTARTING);
        job.awaitTable(journal.expected());
        job.awaitUpdates("increment");

        journal.report
                .update("edited", "Amount", 10)
                .delete("gone")
                .delete("undated")
                .update("ahead", "Posted", day("11-11"));
        journal.report.add(
                Journal.row("long ago", null, 6).with("Posted", LocalDate.of(1987, 1, 1)));
        DatedTableFactory.setToday(day("03-11"));

        job.awaitTable(journal.expected());
    }

    @Test
    void theBuilderTakesAQuery() throws Exception {
        WorkdaySourceBuilder<String> builder =
                WorkdaySource.<String>builder()
                        .addColumn("ID", DataTypes.STRING())
                        .setRecordMapper(row -> row.getFieldAs("ID"), Types.STRING);
        journal.asSnapshot().options.forEach(builder::setOption);
        assertThat(
                        Cluster.env(1)
                                .fromSource(
                                        builder.build(), WatermarkStrategy.noWatermarks(), "query")
                                .executeAndCollect(10))
                .containsExactlyInAnyOrder("oldest", "edited", "gone", "undated", "ahead", "last");
    }
}
