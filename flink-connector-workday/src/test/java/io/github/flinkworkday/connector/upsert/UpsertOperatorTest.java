package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.event.UpdateEnd;
import io.github.flinkworkday.connector.source.reader.ControlMessages;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.SweepScope;
import io.github.flinkworkday.testing.MergeCase;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

import static io.github.flinkworkday.connector.response.ReportRow.Kind.WAITING;
import static io.github.flinkworkday.connector.upsert.KeyStateTest.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class UpsertOperatorTest {
    private static final int READERS = 3;
    private static final int UPDATES = 6;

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
        List<byte[]> firstUpdate =
                List.of(
                        row(table, 1, "{'ID':'edited','Posted':'2026-03-07'}").bytes,
                        row(table, 1, "{'ID':'gone','Posted':'2026-03-07'}").bytes);
        List<byte[]> sweep =
                List.of(
                        row(table, 2, "{'ID':'edited','Posted':'2026-03-10'}").as(WAITING).bytes,
                        row(table, 2, "{'ID':'new','Posted':'2026-03-10'}").as(WAITING).bytes,
                        sweepEnd(2));

        try (var keyed = harness(table)) {
            keyed.open();
            for (List<byte[]> rows :
                    sweepOvertakes ? List.of(sweep, firstUpdate) : List.of(firstUpdate, sweep)) {
                for (byte[] row : rows) {
                    keyed.processElement(row, 0);
                }
            }
            keyed.processWatermark(2);

            assertThat(emitted(keyed, table))
                    .containsExactly("+I(edited,20519)", "+I(gone,20519)", "-D(gone,20519)");
            assertThat(keyed.numKeyedStateEntries()).isEqualTo(1);
            assertThat(keyed.numEventTimeTimers()).isZero();
        }
    }

    /** An unaligned checkpoint of release 0.1.0 can hold these bytes. */
    @Test
    void theEndOfASweepKeepsItsStoredForm() throws Exception {
        byte[] stored =
                HexFormat.of()
                        .parseHex(
                                "0103"
                                        + "8000000000000000"
                                        + "0000000000000007"
                                        + "00000000000000020000000000000009".repeat(2)
                                        + "00".repeat(24));

        assertThat(ControlMessages.readSweepEnd(stored))
                .usingRecursiveComparison()
                .isEqualTo(
                        new UpdateEnd(
                                7,
                                new SweepScope(
                                        7,
                                        List.of(new Range(2, 9)),
                                        true,
                                        List.of(),
                                        SweepScope.Purges.NONE)));
    }

    @ParameterizedTest
    @MethodSource("io.github.flinkworkday.testing.MergeCase#all")
    void decidesAsACommitDoes(MergeCase given) throws Exception {
        Map<String, String> options = new HashMap<>(Tables.options());
        options.put("deletes.max-share", String.valueOf(given.maxShare()));
        ReportTable table =
                new ReportTable(
                        options, Tables.columns("ID STRING, Posted DATE, A INT"), List.of("ID"));
        try (var keyed = harness(table)) {
            keyed.open();
            for (int update = 1; update <= 2; update++) {
                for (String row : update == 1 ? given.stored() : given.read()) {
                    String json =
                            row.replaceFirst(
                                    "(.*) (.*) (.*)",
                                    "{'ID':'$1','Posted':'2026-03-0$2','A':'$3'}");
                    keyed.processElement(row(table, update, json).bytes, 0);
                }
                keyed.processWatermark(1);
            }
            if (given.sweep()) {
                keyed.processElement(sweepEnd(2), 0);
            }
            if (given.result() == null) {
                assertThatThrownBy(() -> keyed.processWatermark(2))
                        .hasStackTraceContaining("so nothing was deleted");
                return;
            }
            keyed.processWatermark(2);
            Map<String, String> sink = new HashMap<>();
            for (String change : emitted(keyed, table)) {
                String[] parts = change.split("[(,)]");
                sink.compute(
                        parts[1],
                        (key, old) ->
                                parts[0].equals("-D")
                                        ? null
                                        : key
                                                + " "
                                                + LocalDate.ofEpochDay(Long.parseLong(parts[2]))
                                                        .getDayOfMonth()
                                                + " "
                                                + parts[3]);
            }
            assertThat(sink.values()).containsExactlyInAnyOrderElementsOf(given.result());
        }
    }

    /** Every second update is a sweep. One key is in all updates, so none may trip the guard. */
    @Test
    void sweepsDeleteTheSameKeysHoweverFarOneReaderIsAhead() throws Exception {
        ReportTable table = table("ID STRING, Posted DATE");
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<Deque<Object>> readers =
                    Stream.<Deque<Object>>generate(ArrayDeque::new).limit(READERS).toList();
            Set<String> everMissing = new HashSet<>();
            Map<String, String> report = new HashMap<>();
            for (int update = 1; update <= UPDATES; update++) {
                boolean sweep = update % 2 == 0;
                report.clear();
                for (String key : List.of("always", "a", "b")) {
                    if (!key.equals("always") && random.nextInt(4) == 0) {
                        everMissing.addAll(sweep ? Set.of(key) : Set.of());
                        continue;
                    }
                    LocalDate posted = Journal.day("03-01").plusDays(random.nextInt(4));
                    ReportRow row =
                            row(table, update, "{'ID':'" + key + "','Posted':'" + posted + "'}");
                    boolean waits = sweep && update < UPDATES && random.nextInt(3) == 0;
                    readers.get(random.nextInt(READERS)).add((waits ? row.as(WAITING) : row).bytes);
                    report.put(key, key + "," + posted.toEpochDay());
                }
                for (Deque<Object> reader : readers) {
                    if (sweep) {
                        reader.add(sweepEnd(update));
                    }
                    reader.add(new Watermark(update));
                }
            }

            Map<String, String> sink = new HashMap<>();
            for (String change : deliver(table, readers, random)) {
                String values = change.substring("+I(".length(), change.length() - 1);
                String key = values.split(",")[0];
                if (change.startsWith("-D")) {
                    assertThat(everMissing).as("seed %d", seed).contains(key);
                    sink.remove(key);
                } else {
                    sink.put(key, values);
                }
            }

            assertThat(sink).as("seed %d", seed).isEqualTo(report);
        }
    }

    /** As Flink does: a buffer at a time from any reader, and the least of their watermarks. */
    private static List<String> deliver(
            ReportTable table, List<Deque<Object>> readers, Random random) throws Exception {
        long[] ended = new long[READERS];
        try (var keyed = harness(table)) {
            keyed.open();
            for (long complete = 0; complete < UPDATES; ) {
                int reader = random.nextInt(READERS);
                for (int left = random.nextInt(12); left > 0; left--) {
                    Object next = readers.get(reader).poll();
                    if (next instanceof byte[] bytes) {
                        keyed.processElement(bytes, 0);
                    } else if (next instanceof Watermark watermark) {
                        ended[reader] = watermark.getTimestamp();
                        if (Arrays.stream(ended).min().orElseThrow() > complete) {
                            keyed.processWatermark(++complete);
                        }
                    }
                }
            }
            return emitted(keyed, table);
        }
    }

    private static KeyedOneInputStreamOperatorTestHarness<String, byte[], byte[]> harness(
            ReportTable table) throws Exception {
        return new KeyedOneInputStreamOperatorTestHarness<>(
                new UpsertOperator("journal", table, false), Topology::keyOf, Types.STRING);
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

    static byte[] sweepEnd(long update) throws IOException {
        return ControlMessages.sweepEnd(
                update,
                new SweepScope(
                        update, List.of(Range.ALL), true, List.of(), SweepScope.Purges.NONE));
    }
}
