package io.github.flinkworkday.incremental.testing;

import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.time.Clock;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Loads a table through a destination, from rows that are written as words with spaces between
 * them.
 */
public final class Journal {
    public static final TableName JOURNAL = TableName.of("fin", "journal");
    public static final RowType COLUMNS = type("id STRING, posted DATE, amount INT");

    public static final TableDefinition BY_ID =
            new TableDefinition(WriteMode.UPSERT, List.of("id")).storedInOrderOf(List.of("posted"));

    private Journal() {}

    public static RowType type(String columns) {
        return (RowType)
                LogicalTypeParser.parse("ROW<" + columns + ">", Journal.class.getClassLoader());
    }

    public static Merge.Builder upsert() {
        return Merge.into(BY_ID);
    }

    /** A day of March 2026. */
    public static LocalDate day(int day) {
        return LocalDate.of(2026, 3, day);
    }

    public static Bookmark markAt(int day) {
        return markAt(day, Map.of("note", "of day " + day));
    }

    public static Bookmark markAt(int day, Map<String, String> properties) {
        return new Bookmark(
                "increment",
                new DateType(),
                List.of(new Advance(Dataflow.DEFAULT, day(1), day(day), day(day))),
                false,
                properties);
    }

    /** A date is written as its day of March. */
    public static List<RowData> rows(RowType type, String... rows) {
        return Stream.of(rows)
                .<RowData>map(
                        row -> {
                            String[] words = row.split(" ", -1);
                            return GenericRowData.of(
                                    IntStream.range(0, words.length)
                                            .mapToObj(i -> value(type.getTypeAt(i), words[i]))
                                            .toArray());
                        })
                .toList();
    }

    private static Object value(LogicalType type, String word) {
        return word.equals("null")
                ? null
                : Values.toInternal(
                        type,
                        type instanceof DateType
                                ? day(Integer.parseInt(word))
                                : Values.parse(type, word, ZoneOffset.UTC));
    }

    public static CommitResult commit(
            TableWriter writer,
            RowType type,
            Merge.Builder merge,
            Bookmark bookmark,
            String... rows) {
        try (Staged staged = writer.stage(type)) {
            staged.add(rows(type, rows));
            return writer.commit(staged, merge.build(), bookmark);
        }
    }

    public static CommitResult load(
            Destination destination,
            RowType type,
            Merge.Builder merge,
            Bookmark bookmark,
            String... rows) {
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            return commit(writer, type, merge, bookmark, rows);
        }
    }

    public static CommitResult load(Destination destination, int day, String... rows) {
        return load(destination, COLUMNS, upsert(), markAt(day), rows);
    }

    /** The live rows, with the columns that loads have brought. */
    public static List<String> contents(Destination destination) {
        try (OpenTable table = destination.read(JOURNAL)) {
            return table
                    .distinct(
                            List.copyOf(table.state().loadedColumns().keySet()), Integer.MAX_VALUE)
                    .stream()
                    .map(
                            row ->
                                    row.stream()
                                            .map(
                                                    value ->
                                                            value instanceof LocalDate date
                                                                    ? date.getDayOfMonth()
                                                                    : value)
                                            .map(String::valueOf)
                                            .collect(joining(" ")))
                    .toList();
        }
    }

    /** Rows K10, K11 and so on, all of one day. */
    public static String[] many(int count, int day) {
        return IntStream.range(10, 10 + count)
                .mapToObj(i -> "K" + i + " " + day + " 0")
                .toArray(String[]::new);
    }

    /** As {@code check} does it. */
    public static void rehearse(
            Destination destination,
            TableName table,
            RowType type,
            Merge merge,
            Bookmark bookmark,
            List<RowData> sample) {
        try (OpenTable open = destination.read(table)) {
            open.rehearse(type, merge, bookmark, sample);
        }
    }
}
