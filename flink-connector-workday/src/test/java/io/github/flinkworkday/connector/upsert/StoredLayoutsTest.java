package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.source.ReportRow;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Golden;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class StoredLayoutsTest {
    private static final ReportTable OLD = table("ID STRING, Posted DATE, A INT, B INT, C STRING");
    private static final ReportTable NEW =
            table("C STRING NOT NULL, D STRING, B BIGINT, Posted DATE, ID STRING");

    @Test
    void anOldRowKeepsTheColumnsThatStillHaveTheirNameAndType() throws IOException {
        ReportRow stored =
                KeyStateTest.row(
                        OLD, 1, "{'ID':'k','Posted':'2026-03-09','A':'1','B':'2','C':'c'}");
        StoredLayouts layouts = new StoredLayouts(NEW.layout, List.of(Golden.bytes("layouts-v1")));
        OutputRows output =
                new OutputRows(NEW, NEW.layout.type.getFieldNames(), List.of(), RowKind.INSERT);

        assertThat(output.convert(layouts.upToDate(stored))).hasToString("+I(c,null,null,20521,k)");
        assertThat(layouts.toBytes()).hasSize(2);
        assertThat(Cluster.errorOf(() -> output.convert(stored)))
                .hasMessageContaining("rows in flight");
    }

    @Test
    void version1IsStillWhatIsWrittenAndANewerOneIsRefused() throws IOException {
        byte[] golden = Golden.bytes("layouts-v1");
        assertThat(new StoredLayouts(OLD.layout, List.of()).toBytes().get(0)).isEqualTo(golden);

        golden[0] = 2;
        assertThat(Cluster.errorOf(() -> new StoredLayouts(OLD.layout, List.of(golden))))
                .hasMessageContaining("format version 2");
    }

    private static ReportTable table(String columns) {
        return new ReportTable(Tables.options(), Tables.columns(columns), List.of("ID"));
    }
}
