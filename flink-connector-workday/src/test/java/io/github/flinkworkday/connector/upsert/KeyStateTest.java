package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.row.SeparateFields;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Golden;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.WindowRequest;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class KeyStateTest {
    private static final ReportTable TABLE = Tables.journal();

    /** Each update shows some versions of a key. Its rows may overtake the last update's. */
    @Test
    void theLastUpdatesGreatestVersionWinsInAnyOrderOfArrival() throws IOException {
        Map<String, ReportRow> made = new HashMap<>();
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            List<List<ReportRow>> updates = new ArrayList<>();
            ReportRow expected = null;
            for (int update = 1; update <= 4; update++) {
                updates.add(new ArrayList<>());
                for (int day :
                        random.ints(1 + random.nextInt(3), 1, 5).distinct().sorted().toArray()) {
                    String entry =
                            "{'ID':'A','Posted':'2026-03-0"
                                    + day
                                    + "','Amount':'"
                                    + random.nextInt(2)
                                    + "'}";
                    if (!made.containsKey(update + entry)) {
                        made.put(update + entry, row(TABLE, update, entry));
                    }
                    expected = made.get(update + entry);
                    updates.get(update - 1).add(expected);
                }
            }

            assertThat(play(updates, random).hasSameValues(expected)).as("seed %d", seed).isTrue();
        }
    }

    @Test
    void aWinnerStoredUnderOtherColumnsIsNotRepeated() throws IOException {
        ReportTable narrower =
                new ReportTable(
                        Tables.options(), Tables.columns("ID STRING, Posted DATE"), List.of("ID"));
        KeyState key = new KeyState(row(TABLE, 1, "{'ID':'A','Posted':'2026-03-09'}"), 1);

        assertThat(key.offer(row(narrower, 1, "{'ID':'A','Posted':'2026-03-02'}"), 2)).isFalse();
        assertThat(key.offer(row(narrower, 2, "{'ID':'A','Posted':'2026-03-09'}"), 2)).isTrue();
    }

    @Test
    void onATieWithinAnUpdateTheLaterRequestWins() throws IOException {
        KeyState key = new KeyState(row(TABLE, 1, 2000, "{'ID':'A','Amount':'2'}"), 1);

        assertThat(key.offer(row(TABLE, 1, 1000, "{'ID':'A','Amount':'1'}"), 1)).isFalse();
        assertThat(key.offer(row(TABLE, 1, 3000, "{'ID':'A','Amount':'3'}"), 1)).isTrue();
    }

    @Test
    void onlyTwoDatesInOneResponseOrByTurnsProveVersions() throws IOException {
        String earlier = "{'ID':'A','Posted':'2026-03-02'}";
        String later = "{'ID':'A','Posted':'2026-03-09'}";
        KeyState key = new KeyState(row(TABLE, 1, 1000, later), 1);

        assertThat(key.isProvedToHaveVersionsBy(row(TABLE, 1, 1000, earlier))).isTrue();
        assertThat(key.isProvedToHaveVersionsBy(row(TABLE, 1, 500, earlier))).isFalse();
        assertThat(key.isProvedToHaveVersionsBy(row(TABLE, 2, 3000, later))).isFalse();
        key.offer(row(TABLE, 2, 2000, earlier), 1);
        assertThat(key.isProvedToHaveVersionsBy(row(TABLE, 2, 3000, later))).isTrue();
    }

    @Test
    void version1ReadsAndIsStillWhatIsWritten() throws IOException {
        RowType columns =
                Tables.columns(
                        "ID STRING, Posted DATE, A DECIMAL(18, 2), B DECIMAL(38, 18), C BIGINT, D DOUBLE, E BOOLEAN, F TIMESTAMP_LTZ(9), G ARRAY<ROW<a TIME(0), b STRING>>, H STRING");
        ReportTable table = new ReportTable(Tables.options(), columns, List.of("ID"));
        String values =
                "'ID':'é','A':'-1.5','B':'2.25','C':'-3','D':'-0.5','E':'1','F':'2026-03-09T10:00:00.000000007Z','G':[{'a':'09:30:00'},{'b':'x'}]}";
        KeyState state = new KeyState(row(table, 1, "{'Posted':'2026-03-09'," + values), 77);
        state.offer(row(table, 2, "{'Posted':'2026-03-04'," + values), 77);
        byte[] golden = Golden.bytes("key-v1");

        KeyState restored = KeyState.fromBytes(golden);

        assertThat(state.toBytes()).isEqualTo(golden);
        assertThat(restored.settle(2, 78)).isTrue();
        assertThat(
                        new OutputRows(table, columns.getFieldNames(), List.of(), RowKind.INSERT)
                                .convert(restored.winner())
                                .toString())
                .startsWith(
                        "+I(é,20516,-1.50,2.250000000000000000,-3,-0.5,true,2026-03-09T10:00:00.000000007,")
                .endsWith(",null)");
        golden[0] = 2;
        assertThat(Cluster.errorOf(() -> KeyState.fromBytes(golden)))
                .hasMessageContaining("format version 2");
    }

    /** Returns the last row that was emitted. */
    private static ReportRow play(List<List<ReportRow>> updates, Random random) {
        KeyState key = null;
        ReportRow sink = null;
        for (int complete = 0; complete < updates.size(); ) {
            List<ReportRow> rows =
                    updates.get(Math.min(updates.size() - 1, complete + random.nextInt(2)));
            boolean emitted;
            if (updates.get(complete).isEmpty()) {
                emitted = key.settle(++complete, 0);
            } else if (rows.isEmpty()) {
                continue;
            } else {
                ReportRow row = rows.remove(random.nextInt(rows.size()));
                emitted = key == null || key.offer(row, 0);
                key = key == null ? new KeyState(row, 0) : KeyState.fromBytes(key.toBytes());
            }
            sink = emitted ? key.winner() : sink;
        }
        return sink;
    }

    static ReportRow row(ReportTable table, long update, String entry) throws IOException {
        return row(table, update, 1000, entry);
    }

    private static ReportRow row(ReportTable table, long update, long fetchedAt, String entry)
            throws IOException {
        Range march =
                new Range(Journal.day("03-01").toEpochDay(), Journal.day("03-31").toEpochDay());
        try (SpooledResponse response =
                new SpooledResponse(
                        table,
                        new WindowRequest(
                                "March", Map.of(), List.of(), march, march, march, true, true),
                        update,
                        fetchedAt,
                        new SeparateFields())) {
            ReportFormat.JSON.read(
                    new ByteArrayInputStream(
                            ("{'Report_Entry':[" + entry + "]}")
                                    .replace('\'', '"')
                                    .getBytes(UTF_8)),
                    true,
                    response.entries());
            response.finish();
            return response.next();
        }
    }
}
