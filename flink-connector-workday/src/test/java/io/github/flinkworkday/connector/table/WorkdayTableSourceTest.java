package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.TypeConversions;

import org.junit.jupiter.api.Test;

import java.time.Clock;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class WorkdayTableSourceTest {
    @Test
    void copyAndEqualsCoverAllThatIsPushedDown() {
        ReportTable table = Tables.journal();
        DataType all = TypeConversions.fromLogicalToDataType(table.layout.type);
        SingleUpdateTableSource source =
                (SingleUpdateTableSource)
                        new DeclaredTable(
                                        "journal",
                                        Tables.options(),
                                        ResolvedSchema.physical(
                                                table.layout.type.getFieldNames(),
                                                all.getChildren()),
                                        new Configuration(),
                                        Clock.systemUTC())
                                .newSource();
        CallExpression later =
                CallExpression.permanent(
                        BuiltInFunctionDefinitions.GREATER_THAN,
                        List.of(
                                new FieldReferenceExpression("Posted", DataTypes.DATE(), 0, 1),
                                new ValueLiteralExpression(Journal.day("03-04"))),
                        DataTypes.BOOLEAN());

        for (Runnable pushDown :
                List.<Runnable>of(
                        () -> source.applyFilters(List.of(later)),
                        () -> source.applyProjection(new int[][] {{0}}, all),
                        () -> source.applyReadableMetadata(List.of("raw"), all))) {
            DynamicTableSource before = source.copy();
            pushDown.run();
            assertThat(source)
                    .isNotEqualTo(before)
                    .isEqualTo(source.copy())
                    .hasSameHashCodeAs(source.copy());
        }
    }

    @Test
    void aPollingTableTakesNoPushDown() {
        TableEnvironment tables = Cluster.streaming(1);
        tables.executeSql(
                "CREATE TABLE journal ("
                        + Journal.KEYED
                        + ") WITH ('connector' = 'workday', 'url' = '"
                        + Tables.URL
                        + "', 'scan.poll-interval' = '1 h')");

        assertThat(tables.explainSql("SELECT Amount FROM journal WHERE ID > 'A'"))
                .contains(
                        "TableSourceScan(table=[[default_catalog, default_database, journal]], fields=[ID, Posted, Amount])");
    }
}
