package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.source.ReportSource;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.source.split.WindowSplitSerializer;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Golden;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.SweepProgress;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.UpdateState;
import io.github.flinkworkday.connector.update.Window;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.io.SimpleVersionedSerializer;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class SerializersTest {
    private static final SweepProgress NEVER_ROLLED =
            new SweepProgress(1234, SweepSchedule.NONE, 0, true);
    private static final List<String> PARTITION = List.of("A", "2026");
    private static final Progress PROGRESS =
            new Progress(
                    Point.of(Instant.parse("2026-03-09T10:00:00.120Z")),
                    Point.of(day("03-01")),
                    true);

    @Test
    void everyVersionOfTheStateReadsAndTheLastIsWritten() throws IOException {
        EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
        assertThat(serializer.deserialize(1, Golden.bytes("enumerator-v1")))
                .usingRecursiveComparison()
                .isEqualTo(state(List.of("A"), List.of(), NEVER_ROLLED));
        assertThat(serializer.deserialize(2, Golden.bytes("enumerator-v2")))
                .usingRecursiveComparison()
                .isEqualTo(state(PARTITION, List.of(PARTITION, List.of("B", "é")), NEVER_ROLLED));
        SweepSchedule schedule =
                SweepSchedule.afterReadingAll(20_000, Instant.ofEpochSecond(99))
                        .owing(Days.of(5, 7));
        check(
                serializer,
                "enumerator-v3",
                state(
                        PARTITION,
                        List.of(PARTITION, List.of("B", "é")),
                        new SweepProgress(1234, schedule, 77, false)),
                state -> state.resumeFor(Tables.journal(), "journal"));
    }

    @Test
    void aSplitKeepsItsForm() throws IOException {
        WindowSplitSerializer serializer = new WindowSplitSerializer();

        check(serializer, "split-v3", split(PARTITION), split -> {});
        assertThat(serializer.deserialize(1, Golden.bytes("split-v1")))
                .usingRecursiveComparison()
                .isEqualTo(split(List.of()));
        assertThat(serializer.deserialize(2, Golden.bytes("split-v2")))
                .usingRecursiveComparison()
                .isEqualTo(split(PARTITION));
    }

    @Test
    void textMayBeLongerThan64Kilobytes() throws IOException {
        EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
        EnumeratorState state =
                new EnumeratorState("x".repeat(100_000), "key", CursorState.FRESH, "");

        assertThat(serializer.deserialize(3, serializer.serialize(state)))
                .usingRecursiveComparison()
                .isEqualTo(state);
    }

    @Test
    void stateIsRefusedWhenTheEnumeratorStartsSinceFlinkCanLoseAnEarlierError() {
        ReportSource<String> source =
                new ReportSource<>(
                        "journal",
                        Tables.journal(),
                        Clock.systemUTC(),
                        (row, output) -> {},
                        Types.STRING);
        EnumeratorState newer = new EnumeratorStateSerializer().deserialize(4, new byte[0]);
        var enumerator = source.restoreEnumerator(null, newer);
        assertThat(Cluster.errorOf(enumerator::start)).hasMessageContaining("format version 4");
    }

    /** A restore compares these with the stored text, so their wording is a format too. */
    @Test
    void identitiesKeepTheirWording() {
        ReportTable table =
                Tables.journal(
                        "url",
                        Tables.URL + "?A=1",
                        "prompt.B",
                        "{current_date()}",
                        "split.prompt",
                        "C",
                        "split.values",
                        "y;x",
                        "cursor.column",
                        "Changed",
                        "sequence-by",
                        "Amount",
                        "hash-columns",
                        "ID",
                        "hash-secret",
                        "s");

        assertThat(table.reportIdentity())
                .isEqualTo(
                        "tenant.example/ccx/service/customreport2/acme/isu/Journal {A=#78197497, B={current_date()}, C=[x, y]} through the prompts From and To (date-time)");

        assertThat(
                        new ReportTable(
                                        Map.of(
                                                "url",
                                                Tables.URL + "?On=2025-01-01",
                                                "partition.Day.prompt",
                                                "On",
                                                "partition.Day.values",
                                                "x"),
                                        table.layout.type,
                                        List.of())
                                .reportIdentity())
                .endsWith("/Journal {On=partition Day}");
        assertThat(table.stateIdentity())
                .isEqualTo(
                        "key (ID STRING hashed), sequence (Amount DECIMAL(18, 2)), cursor (Changed TIMESTAMP_LTZ(3)), hashing [ID]");
    }

    private static EnumeratorState state(
            List<String> partition, List<List<String>> planned, SweepProgress sweeps) {
        UpdatePlan plan =
                new UpdatePlan(
                        UpdatePlan.Kind.INCREMENT,
                        Instant.parse("2026-03-10T19:00:00Z"),
                        PROGRESS,
                        new Range(10, 40),
                        Map.of("Company!WID", "é"),
                        planned);
        UpdateState update =
                new UpdateState(
                        plan,
                        31,
                        List.of(new Window(Window.Purpose.PROOF, new Range(12, 12), partition)),
                        Map.of(
                                new Window(Window.Purpose.ROWS, new Range(10, 30), partition),
                                new WindowResult(5, 1, new Range(11, 12), -7)));
        return new EnumeratorState(
                "report",
                "key",
                new CursorState(PROGRESS, 3, sweeps, Point.of(day("02-01")), false, update),
                "c0ffee");
    }

    private static WindowSplit split(List<String> partition) {
        return new WindowSplit(
                2,
                -5,
                3,
                new WindowRequest(
                        "a window",
                        Map.of("From", "2026-03-01"),
                        partition,
                        new Range(1, 9),
                        new Range(2, 8),
                        Range.ALL,
                        true,
                        false),
                "c0ffee",
                SchemaCheck.Evidence.LATER_ROWS);
    }

    private static <T> void check(
            SimpleVersionedSerializer<T> serializer, String name, T value, Consumer<T> use)
            throws IOException {
        byte[] golden = Golden.bytes(name);
        int version = serializer.getVersion();
        assertThat(serializer.deserialize(version, golden))
                .usingRecursiveComparison()
                .isEqualTo(value);
        assertThat(serializer.serialize(value)).isEqualTo(golden);
        assertThatThrownBy(() -> use.accept(serializer.deserialize(version + 1, golden)))
                .hasMessageContaining("format version " + (version + 1));
        assertThatThrownBy(
                        () ->
                                use.accept(
                                        serializer.deserialize(
                                                version, Arrays.copyOf(golden, golden.length + 1))))
                .hasMessageContaining("left over");
        assertThatThrownBy(
                        () ->
                                use.accept(
                                        serializer.deserialize(
                                                version, Arrays.copyOf(golden, golden.length - 3))))
                .hasMessageContaining("cut short");
    }
}
