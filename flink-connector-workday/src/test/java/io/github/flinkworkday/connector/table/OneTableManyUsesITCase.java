package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;

import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.lineage.LineageGraph;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Comparator;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

/** One polling table in batch mode, in several scans, and with a watermark. */
class OneTableManyUsesITCase {
    private static final String TWO_SCANS =
            """
            SELECT ID, Amount FROM journal /*+ OPTIONS('prompt.Company' = 'X') */
            UNION ALL SELECT ID, Amount FROM journal /*+ OPTIONS('prompt.Company' = 'Y') */""";

    @RegisterExtension final Journal journal = new Journal().set("scan.poll-interval", "1 h");

    @Test
    void inBatchModeAPollingTableMakesOneUpdate() {
        journal.add("A", "03-02", 1).add("A", "03-08", 2).add("B", "03-10", 3);
        journal.set("deletes.sweep-interval", "1 d", "deletes.sweep-range", "all");

        assertThat(journal.selectAll()).containsExactly("A 03-08 2", "B 03-10 3");
        journal.tenant.clearRequests();
        assertThat(
                        journal.select(
                                Journal.KEYED,
                                "SELECT COUNT(*) FROM journal WHERE Posted > DATE '2026-03-07'"))
                .containsExactly("2");
        assertThat(journal.windows()).containsExactly("03-08..03-10");
    }

    @Test
    void twoScansWithDifferentHintsRunWithoutGenericTypes() throws Exception {
        journal.report.add(
                row("A", "03-02", 1).with("Company", "X"),
                row("B", "03-03", 2).with("Company", "Y"),
                row("C", "03-03", 3).with("Company", "Z"));
        TableEnvironment tables = Cluster.streaming(1, "pipeline.generic-types", "false");
        tables.executeSql(journal.ddl(Journal.KEYED));

        try (CloseableIterator<Row> rows = tables.executeSql(TWO_SCANS).collect()) {
            assertThat(List.of(Journal.text(rows.next()), Journal.text(rows.next())))
                    .containsExactlyInAnyOrder("A 1", "B 2");
        }
    }

    @Test
    void theFirstScanOfEachJobKeepsTheTablesUid() {
        StreamExecutionEnvironment env = Cluster.env(1);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(journal.ddl(Journal.KEYED));
        String uid = "workday:default_catalog.default_database.journal%s:source";

        tables.explainSql(TWO_SCANS);
        tables.toChangelogStream(tables.sqlQuery(TWO_SCANS));
        tables.toChangelogStream(tables.from("journal"));
        assertThat(sourceUids(env))
                .containsExactly(uid.formatted(""), uid.formatted("#2"), uid.formatted("#3"));

        tables.toChangelogStream(
                tables.sqlQuery(
                        "SELECT * FROM journal /*+ OPTIONS('cursor.rewind-to' = '2026-03-02') */"));
        assertThat(sourceUids(env)).containsExactly(uid.formatted(""));
    }

    @Test
    void twoConversionsOfOneTableRunInOneJob() throws Exception {
        StreamTableEnvironment tables = Cluster.streaming(1);
        tables.executeSql(journal.add("A", "03-02", 1).ddl(Journal.KEYED));
        DataStream<Row> both =
                tables.toChangelogStream(tables.from("journal"))
                        .union(tables.toChangelogStream(tables.from("journal")));

        try (CloseableIterator<Row> rows = both.executeAndCollect()) {
            assertThat(List.of(Journal.text(rows.next()), Journal.text(rows.next())))
                    .containsExactly("A 03-02 1", "A 03-02 1");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Changed TIMESTAMP_LTZ(3), WATERMARK FOR Changed AS Changed - INTERVAL '1' DAY, "
                        + Journal.COLUMNS,
                "ts AS CAST(Posted AS TIMESTAMP(3)), WATERMARK FOR ts AS ts, " + Journal.KEYED,
                "fetched_at TIMESTAMP_LTZ(3) METADATA, WATERMARK FOR fetched_at AS fetched_at, "
                        + Journal.KEYED
            })
    void aWatermarkOnTheRowsIsRefusedInStreamingModeOnly(String columns) {
        journal.add("A", "03-02", 1)
                .set("scan.poll-interval", columns.contains("KEY") ? "1 h" : null);
        TableEnvironment tables = Cluster.streaming(1);
        tables.executeSql(journal.ddl(columns));

        assertThat(errorOf(() -> tables.explainSql("SELECT * FROM journal")))
                .hasMessageContaining("WATERMARK");
        assertThat(journal.select(columns, "SELECT ID FROM journal")).containsExactly("A");
    }

    @Test
    void aWatermarkOnTheClockIsTakenUnlessTheTablePolls() {
        String columns =
                "seen AS CURRENT_ROW_TIMESTAMP(), WATERMARK FOR seen AS seen, " + Journal.KEYED;
        TableEnvironment polling = Cluster.streaming(1);
        polling.executeSql(journal.ddl(columns));
        TableEnvironment once = Cluster.streaming(1);
        once.executeSql(journal.set("scan.poll-interval", null).ddl(columns));

        assertThat(errorOf(() -> polling.explainSql("SELECT * FROM journal")))
                .hasMessageContaining("would stand still");
        assertThat(once.explainSql("SELECT * FROM journal")).contains("WatermarkAssigner");
    }

    @Test
    void lineageNamesATableAlikeWithAndWithoutAKey() throws Exception {
        assumeFalse(
                EnvironmentInformation.getVersion().startsWith("1."),
                "Only Flink 2 gives a job its lineage");
        journal.set("scan.poll-interval", null);
        assertThat(List.of(lineage(Journal.KEYED), lineage(Journal.COLUMNS)))
                .containsOnly(
                        List.of(
                                journal.tenant.baseUrl()
                                        + " default_catalog.default_database.journal"));
    }

    private List<String> lineage(String columns) throws ReflectiveOperationException {
        StreamExecutionEnvironment env = Cluster.env(1);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(journal.ddl(columns));
        tables.toChangelogStream(tables.from("journal")).sinkTo(new DiscardingSink<>());
        // By name, so that this class compiles against Flink 1.20.
        Object graph = StreamGraph.class.getMethod("getLineageGraph").invoke(env.getStreamGraph());
        return ((LineageGraph) graph)
                .sources().stream()
                        .flatMap(source -> source.datasets().stream())
                        .map(dataset -> dataset.namespace() + " " + dataset.name())
                        .toList();
    }

    /** Takes the job out of the environment, as running it would. */
    private static List<String> sourceUids(StreamExecutionEnvironment env) {
        return env.getStreamGraph().getStreamNodes().stream()
                .sorted(Comparator.comparing(StreamNode::getId))
                .map(StreamNode::getTransformationUID)
                .filter(uid -> uid != null && uid.endsWith(":source"))
                .toList();
    }
}
