package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static org.assertj.core.api.Assertions.assertThat;

class ColumnGuardTest {
    private static final String FULL = ",'Pay':'1','G':[{'a':'x'},{'a':'y','b':'z'}]";
    private static final String NO_PAY = ",'G':[{'a':'x'},{'a':'y','b':'z'}]";
    private static final String NO_B = ",'Pay':'1','G':[{'a':'x'},{'a':'y'}]";

    private ReportTable table;
    private KeyedOneInputStreamOperatorTestHarness<String, byte[], byte[]> keyed;

    @AfterEach
    void close() throws Exception {
        keyed.close();
    }

    @ParameterizedTest
    @CsvSource({"11, 10, true", "11, 11, false", "10, 1, false", "2, 0, true", "1, 0, false"})
    void anUpdateMayEmptySomeValuesButNotMost(int emptied, int kept, boolean stops)
            throws Exception {
        load(40);
        read(2, 0, emptied, NO_PAY);
        read(2, emptied, emptied + kept, FULL);
        assertThat(changes()).isEmpty();

        if (stops) {
            assertThat(errorOf(() -> keyed.processWatermark(2)))
                    .hasMessageContainingAll(
                            "Pay in " + emptied + " of the " + (emptied + kept) + " rows",
                            "'deletes.max-share'");
            assertThat(changes()).isEmpty();
        } else {
            keyed.processWatermark(2);
            assertThat(changes()).hasSize(2 * emptied).contains("-U k0 1", "+I k0 null");
        }
    }

    @Test
    void aFieldWithinAGroupIsGuarded() throws Exception {
        load(3);
        read(2, 0, 3, NO_B);

        assertThat(errorOf(() -> keyed.processWatermark(2)))
                .hasMessageContaining("G.b in 3 of the 3 rows");
        assertThat(changes()).isEmpty();
    }

    @Test
    void aNewRowWithAValueShowsThatTheFieldIsNotHidden() throws Exception {
        load(2);
        read(2, 0, 2, NO_PAY);
        read(2, 2, 3, FULL);
        keyed.processWatermark(2);

        assertThat(changes()).contains("+I k0 null", "+I k1 null", "+I k2 1");
    }

    @Test
    void aHeldChangeOutlivesARestoreAndGoesOutOnceAllowed() throws Exception {
        load(2);
        read(2, 0, 2, NO_PAY);

        restart("deletes.max-share", "1");
        keyed.processWatermark(2);

        assertThat(changes())
                .containsExactlyInAnyOrder("-U k0 1", "+I k0 null", "-U k1 1", "+I k1 null");
    }

    @Test
    void whatAnInterruptedSweepHeldWaitsForTheNextAndIsDeletedAsItWasEmitted() throws Exception {
        load(3);
        read(2, 0, 3, NO_PAY);

        restart("deletes.sweep-interval", "1 d", "deletes.sweep-range", "all");
        keyed.processWatermark(3);
        assertThat(changes()).isEmpty();
        read(4, 0, 2, FULL);
        keyed.processElement(UpsertOperatorTest.sweepEnd(4), 0);
        keyed.processWatermark(4);

        assertThat(changes())
                .containsExactly("-U k0 1", "+I k0 1", "-U k1 1", "+I k1 1", "-D k2 1");
    }

    @Test
    void aFieldThatIsHiddenDuringAnOutageWithinAnUpdateIsGuarded() throws Exception {
        load(3);
        read(2, 0, 3, FULL);
        restart();
        read(2, 0, 3, NO_PAY);

        assertThat(errorOf(() -> keyed.processWatermark(2)))
                .hasMessageContaining("Pay in 3 of the 3 rows");
        assertThat(changes()).isEmpty();
    }

    @Test
    void rowsOfTheNextUpdateDoNotSplitTheCount() throws Exception {
        load(2);
        read(2, 0, 2, NO_PAY);
        read(3, 0, 1, NO_PAY);

        assertThat(errorOf(() -> keyed.processWatermark(2))).hasMessageContaining("2 of the 2");
    }

    private void load(int rows) throws Exception {
        create();
        keyed.open();
        read(1, 0, rows, FULL);
        keyed.processWatermark(1);
        changes();
    }

    private void restart(String... options) throws Exception {
        OperatorSubtaskState state = keyed.snapshot(1, 0);
        keyed.close();
        create(options);
        keyed.initializeState(state);
        keyed.open();
    }

    private void create(String... more) throws Exception {
        Map<String, String> options = Tables.options(more);
        options.put("scan.poll-interval", "1 h");
        table =
                new ReportTable(
                        options,
                        Tables.columns(
                                "ID STRING, Pay INT, Posted DATE, G ARRAY<ROW<a STRING, b STRING>>"),
                        List.of("ID"));
        keyed =
                new KeyedOneInputStreamOperatorTestHarness<>(
                        new UpsertOperator("journal", table, /* retracts= */ true),
                        Topology::keyOf,
                        Types.STRING);
    }

    private void read(long update, int from, int until, String fields) throws Exception {
        for (int key = from; key < until; key++) {
            String entry = "{'ID':'k" + key + "','Posted':'2026-03-09'" + fields + "}";
            keyed.processElement(KeyStateTest.row(table, update, entry).bytes, 0);
        }
    }

    private List<String> changes() {
        OutputRows output = new OutputRows(table, List.of("ID", "Pay"), List.of(), RowKind.INSERT);
        List<String> changes =
                keyed.extractOutputValues().stream()
                        .map(
                                bytes ->
                                        output.convert(new ReportRow(bytes))
                                                .toString()
                                                .replaceAll("[(,)]", " ")
                                                .strip())
                        .toList();
        keyed.getOutput().clear();
        return changes;
    }
}
