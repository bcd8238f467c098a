package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Golden;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class StoredLayoutsTest {
    private static final ReportTable OLD = table("ID STRING, Posted DATE, A INT, B INT, C STRING");
    private static final ReportTable NEW =
            table("C STRING NOT NULL, D STRING, B BIGINT, Posted DATE, ID STRING");

    @Test
    void anOldRowKeepsTheValuesThatTheNewColumnsCanHold() throws IOException {
        ReportRow stored =
                KeyStateTest.row(
                        OLD, 1, "{'ID':'k','Posted':'2026-03-09','A':'1','B':'2','C':'c'}");
        StoredLayouts layouts = new StoredLayouts(NEW.layout, List.of(Golden.bytes("layouts-v1")));
        OutputRows output =
                new OutputRows(NEW, NEW.layout.type.getFieldNames(), List.of(), RowKind.INSERT);

        assertThat(output.convert(layouts.upToDate(stored))).hasToString("+I(c,null,2,20521,k)");
        assertThat(layouts.toBytes()).hasSize(2);
        assertThat(Cluster.errorOf(() -> output.convert(stored)))
                .hasMessageContaining("rows in flight");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    DECIMAL(18, 2) | 1.25                 | DECIMAL(38, 4)   | 1.2500
                    DECIMAL(18, 2) | 1.25                 | INT              | null
                    INT            | 7                    | DECIMAL(10, 1)   | 7.0
                    VARCHAR(3)     | abc                  | STRING           | abc
                    TIMESTAMP(0)   | 2026-03-09T10:00:01Z | TIMESTAMP(6)     | 2026-03-09T10:00:01
                    TIMESTAMP(3)   | 2026-03-09T10:00:01Z | TIMESTAMP_LTZ(3) | null
                    STRING         | 7                    | INT              | null
                    """)
    void aRetypedColumn(String from, String value, String to, String expected) throws IOException {
        assertThat(converted("`V-é` " + from, "'V-é':'" + value + "'", "`V-é` " + to))
                .hasToString("+I(k,20521," + expected + ")");
    }

    @Test
    void aNewColumnThatIsNotNullIsRefusedByName() {
        assertThat(Cluster.errorOf(() -> converted("A INT", "'A':'1'", "B INT NOT NULL")))
                .hasMessageContaining("The column B is declared NOT NULL");
    }

    @Test
    void version1IsStillWhatIsWrittenAndANewerOneIsRefused() throws IOException {
        byte[] golden = Golden.bytes("layouts-v1");
        assertThat(new StoredLayouts(OLD.layout, List.of()).toBytes().get(0)).isEqualTo(golden);

        golden[0] = 2;
        assertThat(Cluster.errorOf(() -> new StoredLayouts(OLD.layout, List.of(golden))))
                .hasMessageContaining("format version 2");
    }

    private static RowData converted(String from, String field, String to) throws IOException {
        ReportTable old = table("ID STRING, Posted DATE, " + from);
        ReportTable now = table("ID STRING, Posted DATE, " + to);
        ReportRow stored =
                KeyStateTest.row(old, 1, "{'ID':'k','Posted':'2026-03-09'," + field + "}");
        StoredLayouts layouts =
                new StoredLayouts(now.layout, new StoredLayouts(old.layout, List.of()).toBytes());
        return new OutputRows(now, now.layout.type.getFieldNames(), List.of(), RowKind.INSERT)
                .convert(layouts.upToDate(stored));
    }

    private static ReportTable table(String columns) {
        return new ReportTable(Tables.options(), Tables.columns(columns), List.of("ID"));
    }
}
