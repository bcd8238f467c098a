package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.source.ReportRow;
import io.github.flinkworkday.connector.source.UpdateEnd;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.github.flinkworkday.connector.source.ReportRow.Kind.WAITING;
import static io.github.flinkworkday.connector.upsert.KeyStateTest.row;
import static org.assertj.core.api.Assertions.assertThat;

class UpsertOperatorTest {
    @Test
    void aPendingCorrectionTakesEffectAfterARestoreUnderOtherColumns() throws Exception {
        ReportTable old = table("ID STRING, Posted DATE, A INT");
        ReportTable now = table("ID STRING, B STRING, Posted DATE, A BIGINT");
        OperatorSubtaskState savepoint;
        try (var before = harness(old)) {
            before.open();
            before.processElement(row(old, 1, "{'ID':'k','Posted':'2026-03-09','A':'1'}").bytes, 0);
            before.processWatermark(1);
            before.processElement(row(old, 2, "{'ID':'k','Posted':'2026-03-04','A':'2'}").bytes, 0);
            savepoint = before.snapshot(1, 0);

            assertThat(emitted(before, old)).containsExactly("+I(k,20521,1)");
        }

        try (var after = harness(now)) {
            after.initializeState(savepoint);
            after.open();
            after.processWatermark(2);

            assertThat(emitted(after, now)).containsExactly("+I(k,null,20516,2)");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowPastTheLagIsAliveWhicheverReaderIsFaster(boolean sweepOvertakes) throws Exception {
        ReportTable table = table("ID STRING, Posted DATE");
        List<ReportRow> firstUpdate =
                List.of(
                        row(table, 1, "{'ID':'edited','Posted':'2026-03-07'}"),
                        row(table, 1, "{'ID':'gone','Posted':'2026-03-07'}"));
        List<ReportRow> sweep =
                List.of(
                        row(table, 2, "{'ID':'edited','Posted':'2026-03-10'}").as(WAITING),
                        row(table, 2, "{'ID':'new','Posted':'2026-03-10'}").as(WAITING),
                        ReportRow.sweepEnd(new UpdateEnd(2, true, Range.ALL, true)));

        try (var keyed = harness(table)) {
            keyed.open();
            for (List<ReportRow> rows :
                    sweepOvertakes ? List.of(sweep, firstUpdate) : List.of(firstUpdate, sweep)) {
                for (ReportRow row : rows) {
                    keyed.processElement(row.bytes, 0);
                }
            }
            keyed.processWatermark(2);

            assertThat(emitted(keyed, table))
                    .containsExactly("+I(edited,20519)", "+I(gone,20519)", "-D(gone,20519)");
            assertThat(keyed.numKeyedStateEntries()).isEqualTo(1);
            assertThat(keyed.numEventTimeTimers()).isZero();
        }
    }

    private static KeyedOneInputStreamOperatorTestHarness<String, byte[], byte[]> harness(
            ReportTable table) throws Exception {
        return new KeyedOneInputStreamOperatorTestHarness<>(
                new UpsertOperator("journal", table, false),
                bytes -> new ReportRow(bytes).key(),
                Types.STRING);
    }

    private static List<String> emitted(
            KeyedOneInputStreamOperatorTestHarness<String, byte[], byte[]> harness,
            ReportTable table) {
        OutputRows output =
                new OutputRows(table, table.layout.type.getFieldNames(), List.of(), RowKind.INSERT);
        return harness.extractOutputValues().stream()
                .map(bytes -> output.convert(new ReportRow(bytes)).toString())
                .toList();
    }

    private static ReportTable table(String columns) {
        return new ReportTable(Tables.options(), Tables.columns(columns), List.of("ID"));
    }
}
