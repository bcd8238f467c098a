package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Instance;
import io.github.flinkworkday.simulator.ReportRow;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.CloseableIterator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class WorkdaySourceITCase {
    @RegisterExtension final Journal journal = new Journal();

    @Test
    void upsertsCarryTheUsersRecordsAndDeletes() throws Exception {
        journal.asSnapshot()
                .add("A", "03-02", 1)
                .add("B", "03-03", 2)
                .set("scan.poll-interval", "10 ms");
        WorkdaySource<String> source =
                builder().addColumn("Amount", DataTypes.INT()).setPrimaryKey("ID").build();

        try (CloseableIterator<Change<String>> changes =
                source.upserts(Cluster.env(2), "journal").executeAndCollect()) {
            assertThat(List.of(changes.next(), changes.next()))
                    .containsExactlyInAnyOrder(
                            new Change<>("{Amount=1, ID=A}", false),
                            new Change<>("{Amount=2, ID=B}", false));
            journal.report.delete("A");
            assertThat(changes.next()).isEqualTo(new Change<>("{Amount=1, ID=A}", true));
        }
    }

    @Test
    void inBatchModeUpsertsAreOneRecordForEachKey() throws Exception {
        journal.add("A", "03-02", 1).add("A", "03-09", 2).set("cursor.end", "2026-03-10");
        WorkdaySource<String> source =
                builder().addColumn("Posted", DataTypes.DATE()).setPrimaryKey("ID").build();

        assertThat(
                        source.upserts(
                                        Cluster.env(2).setRuntimeMode(RuntimeExecutionMode.BATCH),
                                        "journal")
                                .executeAndCollect(10))
                .containsExactly(new Change<>("{ID=A, Posted=2026-03-09}", false));
    }

    @Test
    void theMapperSeesOrdinaryJavaValues() throws Exception {
        journal.report
                .addColumn(Column.group("G", Column.multiInstance("Units")))
                .add(
                        ReportRow.of(
                                "ID",
                                "A",
                                "Amount",
                                "1.5",
                                "Changed",
                                "2026-03-02T10:00:00Z",
                                "G",
                                ReportRow.of("Units", List.of(Instance.of("Ops", "w1")))));
        journal.asSnapshot().set("url", journal.report.baseUrl() + "?format=xml");
        DataType instance =
                DataTypes.ROW(
                        DataTypes.FIELD(
                                "ids", DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING())));
        WorkdaySource<String> source =
                builder()
                        .addColumn("Amount", DataTypes.DECIMAL(5, 2))
                        .addColumn("Changed", DataTypes.TIMESTAMP_LTZ(3))
                        .addColumn(
                                "G",
                                DataTypes.ARRAY(
                                        DataTypes.ROW(
                                                DataTypes.FIELD(
                                                        "Units", DataTypes.ARRAY(instance)))))
                        .build();

        assertThat(
                        Cluster.env(1)
                                .fromSource(source, WatermarkStrategy.noWatermarks(), "journal")
                                .executeAndCollect(10))
                .containsExactly(
                        "{Amount=1.50, Changed=2026-03-02T10:00:00Z, G=[+I{Units=[+I{ids={WID=w1}}]}], ID=A}");
    }

    @Test
    void theBuilderRefusesWhatSqlRefuses() {
        assertThatThrownBy(() -> WorkdaySource.builder().build()).hasMessageContaining("addColumn");
        assertThatThrownBy(
                        () -> WorkdaySource.builder().addColumn("ID", DataTypes.STRING()).build())
                .hasMessageContaining("setRecordMapper");
        assertThatThrownBy(() -> builder().addColumn("ID", DataTypes.INT()))
                .hasMessageContaining("added twice");
        assertThatThrownBy(() -> builder().build())
                .hasMessageContaining("'cursor.column' names 'Posted', which is not a column");
        assertThatThrownBy(
                        () ->
                                builder()
                                        .addColumn("Posted", DataTypes.DATE())
                                        .setPrompt("From", "x")
                                        .build())
                .hasMessageContaining("another option sets too");
        assertThatThrownBy(
                        () ->
                                builder()
                                        .addColumn("Posted", DataTypes.DATE())
                                        .build()
                                        .upserts(Cluster.env(1), "journal"))
                .hasMessageContaining("setPrimaryKey");
    }

    @Test
    void lineageNamesTheReportWithoutItsPrompts() {
        journal.asSnapshot().set("url", Tables.URL + "?Worker=42");
        SourceLineageVertex vertex = (SourceLineageVertex) builder().build().getLineageVertex();

        assertThat(vertex.boundedness()).isEqualTo(Boundedness.BOUNDED);
        assertThat(vertex.datasets())
                .singleElement()
                .satisfies(
                        dataset ->
                                assertThat(dataset.namespace() + dataset.name())
                                        .isEqualTo(Tables.URL));
    }

    private WorkdaySourceBuilder<String> builder() {
        WorkdaySourceBuilder<String> builder =
                WorkdaySource.<String>builder()
                        .addColumn("ID", DataTypes.STRING())
                        .setRecordMapper(
                                row ->
                                        new TreeMap<>(
                                                        row.getFieldNames(false).stream()
                                                                .collect(
                                                                        Collectors.toMap(
                                                                                name -> name,
                                                                                row::getField)))
                                                .toString(),
                                Types.STRING);
        journal.options.forEach(builder::setOption);
        return builder;
    }
}
