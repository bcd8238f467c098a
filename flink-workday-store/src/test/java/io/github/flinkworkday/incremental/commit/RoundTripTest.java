package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.warehouse.RowSource;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

class RoundTripTest extends CommitTestBase {
    private static final List<Sample> SAMPLES =
            List.of(
                    new Sample("BOOLEAN", true, false),
                    new Sample("TINYINT", Byte.MIN_VALUE, Byte.MAX_VALUE),
                    new Sample("SMALLINT", Short.MIN_VALUE, Short.MAX_VALUE),
                    new Sample("INT", Integer.MIN_VALUE, 0),
                    new Sample("BIGINT", Long.MIN_VALUE, Long.MAX_VALUE),
                    new Sample("FLOAT", 0.1f, Float.MAX_VALUE, Float.NaN, Float.NEGATIVE_INFINITY),
                    new Sample(
                            "DOUBLE",
                            0.1 + 0.2,
                            Double.MIN_VALUE,
                            Double.NaN,
                            Double.POSITIVE_INFINITY),
                    new Sample("DECIMAL(4, 0)", new BigDecimal("-9999"), BigDecimal.ZERO),
                    new Sample(
                            "DECIMAL(9, 9)",
                            new BigDecimal("0.000000001"),
                            new BigDecimal("-0.999999999")),
                    new Sample(
                            "DECIMAL(18, 2)", new BigDecimal("10000.00"), new BigDecimal("-0.05")),
                    new Sample(
                            "DECIMAL(38, 10)",
                            new BigDecimal("-1234567890123456789012345678.0123456789"),
                            new BigDecimal("0E-10")),
                    new Sample(
                            "STRING",
                            "",
                            "NULL",
                            " a\tb\n\\N \"q\" 'r' {x,y} é😀 ",
                            "x".repeat(200_000)),
                    new Sample("VARCHAR(3)", "007"),
                    new Sample("BYTES", new byte[] {0, '\\', -1, '"', 'x'}, new byte[0]),
                    new Sample(
                            "DATE",
                            LocalDate.of(1, 1, 1),
                            LocalDate.of(1582, 10, 10),
                            LocalDate.of(9999, 12, 31)),
                    new Sample("TIME(3)", LocalTime.MIDNIGHT, LocalTime.parse("23:59:59.999")),
                    new Sample("TIMESTAMP(3)", LocalDateTime.parse("2026-03-08T02:30:00.001")),
                    new Sample(
                            "TIMESTAMP(6)",
                            LocalDateTime.parse("1900-01-01T00:00:00.000001"),
                            LocalDateTime.parse("9999-12-31T23:59:59.999999")),
                    new Sample(
                            "TIMESTAMP_LTZ(6)",
                            Instant.parse("2026-11-01T08:30:00.123456Z"),
                            Instant.parse("1969-12-31T23:59:59.999999Z")));

    private record Sample(String type, Object... values) {}

    @ParameterizedTest
    @ValueSource(
            strings = {"%s", "ARRAY<%s>", "ROW<`a b` %s>", "ARRAY<ROW<m MAP<INT, ARRAY<%s>>>>"})
    void everyTypeComesBackExactlyAndComparesEqualToItself(String shape) {
        String columns =
                IntStream.range(0, SAMPLES.size())
                        .mapToObj(i -> "c" + i + " " + shape.formatted(SAMPLES.get(i).type()))
                        .collect(joining(", "));
        RowType type = rowType("id INT, " + columns);
        List<Row> rows = new ArrayList<>();
        for (int id = 0; id < 6; id++) {
            Row row = new Row(type.getFieldCount());
            row.setField(0, id);
            for (int i = 0; i < SAMPLES.size() && id < 5; i++) {
                Object[] values = SAMPLES.get(i).values();
                row.setField(
                        i + 1, nest(type.getTypeAt(i + 1), id < values.length ? values[id] : null));
            }
            rows.add(row);
        }

        assertThat(load(type, rows).inserted()).isEqualTo(6);
        assertThat(load(type, rows).unchanged()).isEqualTo(6);
        List<Object> back = readBack(type);
        for (int id = 0; id < rows.size(); id++) {
            for (int i = 0; i < type.getFieldCount(); i++) {
                assertThat(Row.of(((Row) back.get(id)).getField(i)))
                        .as("%s", type.getTypeAt(i))
                        .hasToString(Row.of(rows.get(id).getField(i)).toString());
            }
        }
    }

    @Test
    void decimalsKeepTheirDigitsAtEveryScaleAndSize() {
        RowType type =
                rowType(
                        "id INT, "
                                + IntStream.rangeClosed(0, 38)
                                        .mapToObj(
                                                scale -> "c%1$d DECIMAL(38, %1$d)".formatted(scale))
                                        .collect(joining(", ")));
        List<BigInteger> magnitudes = new ArrayList<>();
        IntStream.range(0, 127).forEach(bits -> magnitudes.add(BigInteger.TWO.pow(bits)));
        IntStream.range(0, 38).forEach(digits -> magnitudes.add(BigInteger.TEN.pow(digits)));
        IntStream.rangeClosed(0, 38)
                .forEach(
                        digits ->
                                magnitudes.add(
                                        BigInteger.TEN.pow(digits).subtract(BigInteger.ONE)));
        List<Row> rows = new ArrayList<>();
        for (BigInteger magnitude : magnitudes) {
            Row row = new Row(type.getFieldCount());
            row.setField(0, rows.size());
            for (int scale = 0; scale <= 38; scale++) {
                row.setField(
                        scale + 1,
                        new BigDecimal(
                                (rows.size() + scale) % 2 == 0 ? magnitude : magnitude.negate(),
                                scale));
            }
            rows.add(row);
        }

        load(type, rows);

        assertThat(readBack(type)).isEqualTo(rows);
    }

    @Test
    void aNulInsideANestedValueIsKeptOrRefusedByColumn() {
        RowType type = rowType("id INT, g ROW<a STRING>");
        List<Row> rows = List.of(Row.of(1, Row.of("a\0b")));
        if (db.isPostgres()) {
            assertRefused(Kind.INVALID, () -> load(type, rows), "'g'", "NUL");
        } else {
            load(type, rows);
            assertThat(readBack(type)).isEqualTo(rows);
        }
    }

    @Test
    void aNestedRowMayGainAField() {
        load(
                rowType("id INT, g ARRAY<ROW<a INT>>"),
                List.of(Row.of(1, new Row[] {Row.of(1)}), Row.of(2, new Row[0])));
        RowType wider = rowType("id INT, g ARRAY<ROW<a INT, b STRING>>");
        List<Row> rows =
                List.of(
                        Row.of(1, new Row[] {Row.of(1, null)}),
                        Row.of(2, new Row[] {Row.of(2, "x")}));

        assertThat(load(wider, rows)).isEqualTo(counts(2, 0, 1, 1, 0));
        assertThat(
                        load(
                                        rowType("id INT, g ARRAY<ROW<a INT>>"),
                                        List.of(Row.of(1, new Row[] {Row.of(1)})))
                                .unchanged())
                .isOne();
        assertThat(readBack(wider)).isEqualTo(rows);
    }

    @Test
    void manyRowsKeepTheirListsAndNullsFromOneBatchToTheNext() {
        RowType type = rowType("id INT, g ARRAY<ROW<a STRING, b ARRAY<DECIMAL(4, 1)>>>");
        Random random = new Random(17);
        List<Row> rows = new ArrayList<>();
        for (int id = 0; id < 5000; id++) {
            Row[] members = new Row[id < 2100 ? random.nextInt(9) : id % 2];
            for (int i = 0; i < members.length; i++) {
                BigDecimal[] amounts = {null, BigDecimal.valueOf(-id, 1)};
                members[i] =
                        random.nextInt(7) == 0
                                ? null
                                : Row.of(
                                        i == 5 ? null : "é".repeat(random.nextInt(60)),
                                        Arrays.copyOf(amounts, i % 3));
            }
            rows.add(Row.of(id, id % 11 == 0 ? null : members));
        }

        load(type, rows);

        assertThat(readBack(type)).isEqualTo(rows);
    }

    @Test
    void nanosecondsAreKeptOrRefused() {
        RowType type = rowType("id INT, at TIMESTAMP(9)");
        List<Row> rows = List.of(Row.of(1, LocalDateTime.parse("1960-01-01T00:00:00.123456789")));
        if (db.isPostgres()) {
            assertRefused(Kind.INVALID, () -> load(type, rows), "'at'", "TIMESTAMP(9)");
        } else {
            load(type, rows);
            assertThat(readBack(type)).isEqualTo(rows);
            assertRefused(
                    Kind.INVALID,
                    () -> load(type, List.of(Row.of(2, LocalDateTime.parse("9999-12-31T00:00")))),
                    "'at'",
                    "2261");
        }
    }

    private static Object nest(LogicalType type, Object value) {
        if (type instanceof ArrayType array) {
            Class<?> element =
                    TypeConversions.fromLogicalToDataType(array.getElementType())
                            .getConversionClass();
            Object[] elements = (Object[]) java.lang.reflect.Array.newInstance(element, 2);
            elements[0] = nest(array.getElementType(), value);
            return elements;
        } else if (type instanceof MapType map) {
            return new HashMap<>(
                    Map.of(10, nest(map.getValueType(), value), 9, nest(map.getValueType(), null)));
        }
        return type instanceof RowType row ? Row.of(nest(row.getTypeAt(0), value)) : value;
    }

    private RowCounts load(RowType type, List<Row> rows) {
        try (WarehouseWriter load = begin();
                StagedRows staged = load.stage(type, List.of())) {
            write(
                    staged,
                    rows.stream().map(row -> (RowData) converter(type).toInternal(row)).toList());
            return load.commit(staged, upsert().build(), NO_MARK).rows();
        }
    }

    private List<Object> readBack(RowType type) {
        try (Session session = db.warehouse().connect()) {
            StoredTable table = session.tables().require(table());
            assertThat(table.dataType().getChildren())
                    .map(field -> field.copy(true))
                    .isEqualTo(type.getChildren());
            List<Object> rows = new ArrayList<>();
            RowSource source =
                    session.dialect()
                            .read(
                                    session,
                                    table.dataColumns(),
                                    session.sql(table()) + " ORDER BY id");
            for (RowData row = source.nextRow(); row != null; row = source.nextRow()) {
                rows.add(converter(type).toExternal(row));
            }
            return rows;
        }
    }
}
