package io.github.flinkworkday.connector.source;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.CursorState;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.cursor.UpdateState;
import io.github.flinkworkday.connector.cursor.Window;
import io.github.flinkworkday.connector.cursor.WindowRequest;
import io.github.flinkworkday.connector.cursor.WindowResult;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Golden;
import io.github.flinkworkday.connector.testing.Tables;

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
    private static final Progress PROGRESS =
            new Progress(
                    Point.of(Instant.parse("2026-03-09T10:00:00.120Z")),
                    Point.of(day("03-01")),
                    true);
    private static final UpdatePlan PLAN =
            new UpdatePlan(
                    UpdatePlan.Kind.INCREMENT,
                    Instant.parse("2026-03-10T19:00:00Z"),
                    PROGRESS,
                    new Range(10, 40),
                    Map.of("Company!WID", "é"));
    private static final UpdateState UPDATE =
            new UpdateState(
                    PLAN,
                    31,
                    List.of(new Window(Window.Purpose.PROOF, new Range(12, 12), "A")),
                    Map.of(
                            new Window(Window.Purpose.ROWS, new Range(10, 30), "A"),
                            new WindowResult(5, 1, new Range(11, 12), -7)));
    private static final EnumeratorState STATE =
            new EnumeratorState(
                    "report",
                    "key",
                    new CursorState(PROGRESS, 3, 1234, Point.of(day("02-01")), false, UPDATE),
                    "c0ffee");
    private static final WindowSplit SPLIT =
            new WindowSplit(
                    2,
                    -5,
                    3,
                    new WindowRequest(
                            "a window",
                            Map.of("From", "2026-03-01"),
                            new Range(1, 9),
                            new Range(2, 8),
                            Range.ALL,
                            true,
                            false),
                    "c0ffee");

    @Test
    void version1OfTheStateReadsAndIsStillWhatIsWritten() throws IOException {
        EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
        check(
                serializer,
                Golden.bytes("enumerator-v1"),
                STATE,
                state -> state.resumeFor(Tables.journal(), "journal"));
    }

    @Test
    void version1OfASplitReadsAndIsStillWhatIsWritten() throws IOException {
        check(new WindowSplitSerializer(), Golden.bytes("split-v1"), SPLIT, split -> {});
    }

    @Test
    void textMayBeLongerThan64Kilobytes() throws IOException {
        EnumeratorStateSerializer serializer = new EnumeratorStateSerializer();
        EnumeratorState state =
                new EnumeratorState("x".repeat(100_000), "key", CursorState.FRESH, "");

        assertThat(serializer.deserialize(1, serializer.serialize(state)))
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
        EnumeratorState newer = new EnumeratorStateSerializer().deserialize(2, new byte[0]);

        var enumerator = source.restoreEnumerator(null, newer);

        assertThat(Cluster.errorOf(enumerator::start)).hasMessageContaining("format version 2");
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
        assertThat(table.stateIdentity())
                .isEqualTo(
                        "key (ID STRING hashed), sequence (Amount DECIMAL(18, 2)), cursor (Changed TIMESTAMP_LTZ(3)), hashing [ID]");
    }

    private static <T> void check(
            SimpleVersionedSerializer<T> serializer, byte[] golden, T value, Consumer<T> use)
            throws IOException {
        assertThat(serializer.deserialize(1, golden)).usingRecursiveComparison().isEqualTo(value);
        assertThat(serializer.serialize(value)).isEqualTo(golden);
        assertThatThrownBy(() -> use.accept(serializer.deserialize(2, golden)))
                .hasMessageContaining("format version 2");
        assertThatThrownBy(
                        () ->
                                use.accept(
                                        serializer.deserialize(
                                                1, Arrays.copyOf(golden, golden.length + 1))))
                .hasMessageContaining("left over");
        assertThatThrownBy(
                        () ->
                                use.accept(
                                        serializer.deserialize(
                                                1, Arrays.copyOf(golden, golden.length - 3))))
                .hasMessageContaining("cut short");
    }
}
