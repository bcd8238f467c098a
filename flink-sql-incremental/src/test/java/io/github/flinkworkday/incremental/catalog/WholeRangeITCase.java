package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Whatever a commit stores, Flink SQL reads back the same. Run with {@code -Dseeds=N} for more
 * values.
 */
@Tag("thorough")
class WholeRangeITCase extends SqlTestBase {
    private static final int ROWS = 120;
    private static final LocalDateTime FIRST = LocalDateTime.parse("0000-01-01T00:00");
    private static final LocalDateTime LAST = LocalDateTime.parse("9999-12-31T23:59:59.999999");
    private static final Duration WIDEST_OFFSET = Duration.ofHours(18);

    /** The times at which a calendar, an era or the number of a year's digits changes. */
    private static final List<LocalDateTime> EDGES =
            List.of(
                    FIRST,
                    LocalDateTime.parse("0000-02-29T12:00"),
                    LocalDateTime.parse("0000-12-31T23:59:59.999999"),
                    LocalDateTime.parse("0001-01-01T00:00"),
                    LocalDateTime.parse("0099-01-01T00:00"),
                    LocalDateTime.parse("1582-10-10T00:00:00.000001"),
                    LocalDateTime.parse("1969-12-31T23:59:59.999999"),
                    LAST);

    private Random random = new Random(0);

    static IntStream seeds() {
        return EquivalenceITCase.seeds();
    }

    private Map<String, IntFunction<Object>> generators() {
        Map<String, IntFunction<Object>> types = new LinkedHashMap<>();
        types.put("BOOLEAN", row -> random.nextBoolean());
        types.put("TINYINT", row -> (byte) whole(row, Byte.SIZE));
        types.put("SMALLINT", row -> (short) whole(row, Short.SIZE));
        types.put("INT", row -> (int) whole(row, Integer.SIZE));
        types.put("BIGINT", row -> whole(row, Long.SIZE));
        types.put(
                "FLOAT",
                row ->
                        edgeOr(
                                row,
                                List.of(
                                        -0f,
                                        Float.MIN_VALUE,
                                        -Float.MAX_VALUE,
                                        Float.NaN,
                                        Float.NEGATIVE_INFINITY),
                                Float.intBitsToFloat(random.nextInt())));
        types.put(
                "DOUBLE",
                row ->
                        edgeOr(
                                row,
                                List.of(
                                        -0d,
                                        Double.MIN_VALUE,
                                        -Double.MAX_VALUE,
                                        Double.NaN,
                                        Double.POSITIVE_INFINITY),
                                Double.longBitsToDouble(random.nextLong())));
        for (int[] size :
                new int[][] {{1, 0}, {4, 4}, {18, 3}, {19, 0}, {38, 0}, {38, 18}, {38, 38}}) {
            types.put(
                    "DECIMAL(%d, %d)".formatted(size[0], size[1]),
                    row -> decimal(row, size[0], size[1]));
        }
        types.put("STRING", this::text);
        types.put(
                "BYTES",
                row -> {
                    byte[] bytes = new byte[row % 9];
                    random.nextBytes(bytes);
                    return bytes;
                });
        types.put("DATE", row -> moment(row).toLocalDate());
        types.put("TIME(3)", row -> moment(row).toLocalTime().truncatedTo(ChronoUnit.MILLIS));
        types.put("TIMESTAMP(3)", row -> moment(row).truncatedTo(ChronoUnit.MILLIS));
        types.put("TIMESTAMP(6)", this::moment);
        types.put("TIMESTAMP_LTZ(3)", row -> instant(row).truncatedTo(ChronoUnit.MILLIS));
        types.put("TIMESTAMP_LTZ(6)", this::instant);
        if (!db.isPostgres()) {
            types.put(
                    "TIMESTAMP(9)",
                    row ->
                            LocalDateTime.ofInstant(
                                    Instant.EPOCH.plusNanos(whole(row, Long.SIZE) / 1000 * 999 + 1),
                                    ZoneOffset.UTC));
        }
        return types;
    }

    private static <T> T edgeOr(int row, List<T> edges, T other) {
        return row < edges.size() ? edges.get(row) : other;
    }

    private long whole(int row, int bits) {
        return edgeOr(
                        row,
                        List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L),
                        random.nextLong() >> random.nextInt(bits))
                >> (Long.SIZE - bits);
    }

    private BigDecimal decimal(int row, int precision, int scale) {
        BigInteger nines = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
        BigInteger any = new BigInteger(1 + random.nextInt(127), random).mod(nines);
        return new BigDecimal(
                edgeOr(
                        row,
                        List.of(nines.negate(), nines, BigInteger.ZERO, BigInteger.ONE.negate()),
                        row % 2 == 0 ? any : any.negate()),
                scale);
    }

    private String text(int row) {
        String any =
                IntStream.range(0, random.nextInt(12))
                        .map(
                                i ->
                                        1
                                                + random.nextInt(
                                                        List.of(
                                                                        127,
                                                                        127,
                                                                        0xD7FF,
                                                                        Character.MAX_CODE_POINT)
                                                                .get(random.nextInt(4))))
                        .filter(point -> Character.getType(point) != Character.SURROGATE)
                        .mapToObj(Character::toString)
                        .collect(joining());
        return edgeOr(
                row,
                List.of(
                        "",
                        "\\N",
                        "null",
                        " it's \\u0041 {\"a\"}\t\r\n ",
                        "\uFEFF\uFFFF\u2028",
                        Character.toString(Character.MAX_CODE_POINT)),
                any);
    }

    private LocalDateTime moment(int row) {
        return edgeOr(
                row,
                EDGES,
                FIRST.plus(
                                random.nextLong(
                                        ChronoUnit.MICROS.between(FIRST, FIRST.plusYears(200))),
                                ChronoUnit.MICROS)
                        .plusYears(row % 3 == 0 ? 0 : random.nextInt(9800)));
    }

    /** With an offset, the first and the last day reach into the years -1 and 10000. */
    private Instant instant(int row) {
        return moment(row)
                .toInstant(ZoneOffset.UTC)
                .plus(
                        row == 0
                                ? WIDEST_OFFSET.negated()
                                : row == EDGES.size() - 1 ? WIDEST_OFFSET : Duration.ZERO);
    }

    private void store(String table, String columns, List<Row> rows) {
        store(table, columns, "id", rows);
    }

    private void store(String table, String columns, String key, List<Row> rows) {
        RowType type =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<id INT, " + columns + ">", getClass().getClassLoader());
        DataStructureConverter<Object, Object> converter =
                DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
        converter.open(getClass().getClassLoader());
        try (WarehouseWriter load =
                        WarehouseWriter.begin(
                                db.warehouse(), TableName.of(schema, table), Clock.systemUTC());
                StagedRows staged = load.stage(type, List.of(key))) {
            staged.scratch()
                    .write(
                            () ->
                                    rows.stream()
                                            .map(row -> (RowData) converter.toInternal(row))
                                            .iterator());
            load.commit(
                    staged,
                    Merge.of(WriteMode.UPSERT, List.of(key)).build(),
                    new Bookmark("load", null, List.of(), false, Map.of()));
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // It is read to its end.
    private List<Row> select(String query) {
        return CollectionUtil.iteratorToList(flink.executeSql(query).collect());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyValueComesBackAloneAndNested(int seed) {
        random = new Random(seed);
        if (db.isPostgres()) {
            db.execute("ALTER DATABASE " + db.postgres().name() + " SET extra_float_digits = 0");
        }
        Map<String, IntFunction<Object>> types = generators();
        List<String> names = List.copyOf(types.keySet());
        String all =
                IntStream.range(0, names.size())
                        .mapToObj(i -> "c" + i + " " + names.get(i))
                        .collect(joining(", "));
        String lists =
                IntStream.range(0, names.size())
                        .mapToObj(i -> "l" + i + " ARRAY<" + names.get(i) + ">")
                        .collect(joining(", "));
        List<Row> rows = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            int row = id;
            Object[] values = types.values().stream().map(type -> type.apply(row)).toArray();
            Row inLists =
                    Row.of(
                            Arrays.stream(values)
                                    .map(
                                            value -> {
                                                Object[] list =
                                                        (Object[])
                                                                java.lang.reflect.Array.newInstance(
                                                                        value.getClass(), 2);
                                                list[1] = value;
                                                return list;
                                            })
                                    .toArray());
            rows.add(
                    Row.join(
                            Row.of(id),
                            Row.of(values),
                            inLists,
                            Row.of(
                                    Row.of(values),
                                    new Row[] {Row.of(values)},
                                    Map.of(text(id), Row.of(values)),
                                    Map.of(moment(id).toLocalDate(), instant(id)))));
        }
        store(
                "t",
                "%1$s, %2$s, s ROW<%1$s>, g ARRAY<ROW<%1$s>>, m MAP<STRING, ROW<%1$s>>, days MAP<DATE, TIMESTAMP_LTZ(6)>"
                        .formatted(all, lists),
                rows);

        List<Row> back = select("SELECT * FROM t");
        assertThat(back).hasSize(ROWS);
        for (Row row : back) {
            Row stored = rows.get(row.<Integer>getFieldAs(0));
            for (int i = 0; i < stored.getArity(); i++) {
                assertThat(Row.of(row.getField(i)))
                        .as("column %d of row %s", i, row.getField(0))
                        .hasToString(Row.of(stored.getField(i)).toString());
            }
        }
    }

    /** A mark is a literal in Flink SQL, which the planner hands on as one in the warehouse's. */
    @ParameterizedTest
    @ValueSource(strings = {"DATE", "TIMESTAMP_LTZ(6)", "DECIMAL(38, 38)", "STRING"})
    void everyValueIsABoundOfKeysMarksAndFilters(String type) {
        List<Object> values =
                IntStream.range(0, EDGES.size())
                        .mapToObj(generators().get(type))
                        .distinct()
                        .sorted(Values::compare)
                        .toList();
        List<Row> rows =
                IntStream.range(0, values.size()).mapToObj(i -> Row.of(i, values.get(i))).toList();
        store("stored", "c " + type, "c", rows);
        store("stored", "c " + type, "c", rows);
        assertThat(db.rows("SELECT id FROM stored")).hasSameSizeAs(values);

        // A dataflow for each value, which is its mark.
        String flows =
                IntStream.range(0, values.size())
                        .mapToObj(i -> ", 'dataflow.f" + i + ".from' = 'stored'")
                        .collect(joining());
        sql(
                "CREATE TABLE t (id INT) WITH ('load.kind' = 'fact', 'load.cursor' = 'c'%s)"
                        .formatted(flows));
        db.execute("INSERT INTO t_inc (dataflow, increment_value) SELECT 'f' || id, c FROM stored");
        Object greatest = values.get(values.size() - 1);
        assertThat(select("SELECT dataflow, low, high, rows_waiting FROM t_increment_source"))
                .map(Row::toString)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, values.size())
                                .mapToObj(
                                        i ->
                                                Row.of(
                                                                "f" + i,
                                                                values.get(i),
                                                                i < values.size() - 1
                                                                        ? greatest
                                                                        : null,
                                                                values.size() - 1 - i)
                                                        .toString())
                                .toList());
    }

    @Test
    void aLookbackMayReachBeforeTheFirstYear() {
        store("src", "c DATE", List.of(Row.of(1, LocalDate.of(0, 1, 1))));
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c', 'load.lookback' = '30 d', 'load.protect' = 'true')");
        load("t");
        assertThat(load("t").rowsUnchanged()).isOne();
        assertThat(sql("SELECT increment_value, range_from FROM t_inc"))
                .contains("0000-01-01|-0001-12-02");
    }

    @Test
    void whatCouldNotBeReadBackIsNotStored() {
        assertRemedy(
                Remedy.REPLACE_VALUE,
                "c",
                () ->
                        store(
                                "t",
                                "c ARRAY<DATE>",
                                List.of(
                                        Row.of(
                                                7,
                                                new LocalDate[] {
                                                    LocalDate.ofEpochDay(Integer.MAX_VALUE)
                                                }))),
                "(id) = (7)",
                "outside the years");
        assertRemedy(
                Remedy.REPLACE_VALUE,
                "c",
                () ->
                        store(
                                "t",
                                "c TIMESTAMP(6)",
                                List.of(Row.of(7, LocalDateTime.of(600_000, 1, 1, 0, 0)))),
                "outside the years");
        assertRefused(
                Kind.INVALID,
                () -> store("t", "c TIMESTAMP(3)", List.of(Row.of(7, LAST))),
                "(id) = (7)",
                "finer than");

        String longKey = "k".repeat(60_000);
        store("t", "c MAP<STRING, INT>", List.of(Row.of(1, Map.of(longKey, 1))));
        assertThat(sql("SELECT c FROM t")).containsExactly("{" + longKey + "=1}");
    }
}
