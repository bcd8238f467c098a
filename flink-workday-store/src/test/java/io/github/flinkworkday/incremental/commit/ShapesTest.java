package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.testing.Journal;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/** What reports of other shapes ask of a commit: partitions, new names, and views of groups. */
class ShapesTest extends CommitTestBase {
    private static final String FAMILY =
            "id STRING, kids ARRAY<ROW<id STRING, born DATE, share DECIMAL(10, 2), tags ARRAY<INT>>>, phones ARRAY<STRING>, home ROW<city STRING>";

    @Test
    void theGuardJudgesEachPartition() {
        for (List<String> key : List.of(List.of("id", "d"), List.<String>of())) {
            Supplier<Merge.Builder> merge =
                    () ->
                            Merge.of(key.isEmpty() ? WriteMode.APPEND : WriteMode.UPSERT, key)
                                    .guard(DeleteGuard.of(0.5, ""));
            Scope both = Scope.among(List.of("d"), List.of(List.of(day(1)), List.of(day(2))));
            commit(merge.get().refresh(Merge.Refresh.FULL), days(12, 100, 3));
            assertRefused(
                    Kind.TOO_MANY_DELETES,
                    () -> commit(merge.get().deleteMissing(both), days(0, 200)),
                    "12 of the 12",
                    "for d=2026-03-01");
            assertThat(commit(merge.get().deleteMissing(both), days(2, 60)))
                    .isEqualTo(counts(62, 0, 0, 62, 50));
            assertThat(db.rows("SELECT count(*) FROM t GROUP BY d ORDER BY d"))
                    .containsExactly("2", "60", "3");
        }
    }

    private static String[] days(int... sizes) {
        return IntStream.range(0, sizes.length)
                .boxed()
                .flatMap(
                        day ->
                                IntStream.range(0, sizes[day])
                                        .mapToObj(i -> i + "|" + (day + 1) + "|1"))
                .toArray(String[]::new);
    }

    @Test
    void columnsKeepTheirValuesUnderNewNamesAndMaySwapThem() {
        commitAs("id STRING, a INT, b STRING", upsert(), "x|1|one", "y|2|two");
        Merge.Builder renaming =
                Merge.of(WriteMode.UPSERT, List.of("Key"))
                        .rename("id", "Key")
                        .rename("a", "b")
                        .rename("b", "a");
        Journal.rehearse(
                new WarehouseDestination(db.warehouse()),
                table(),
                rowType("`Key` STRING, b INT, a STRING"),
                renaming.build(),
                NO_MARK,
                List.of());
        assertThat(commitAs("`Key` STRING, b INT, a STRING", renaming, "x|1|one").rows())
                .isEqualTo(counts(1, 0, 0, 1, 0));
        assertThat(db.rows("SELECT \"Key\", b, a FROM t ORDER BY 1"))
                .containsExactly("x|1|one", "y|2|two");
        db.execute("ALTER TABLE t ADD note text");
        assertRemedy(
                Remedy.RENAME_STORED_COLUMN,
                "note",
                () ->
                        commitAs(
                                "`Key` STRING",
                                Merge.of(WriteMode.UPSERT, List.of("Key")).rename("a", "note")),
                "another column");
    }

    @Test
    void childViewsFollowTheirTable() {
        Supplier<Merge.Builder> viewed =
                () ->
                        Merge.into(
                                        BY_ID.withSoftDeletes()
                                                .withChildViews(
                                                        Map.of(
                                                                "kids",
                                                                "t__kids",
                                                                "phones",
                                                                "t__phones",
                                                                "home",
                                                                "t__home")))
                                .deleteMissing(Scope.ALL);
        Row ann =
                Row.of(
                        "a",
                        new Row[] {
                            Row.of("k1", day(1), new BigDecimal("0.25"), new Integer[] {7, 8}),
                            Row.of("k2", null, null, null)
                        },
                        new String[] {"111", "112"},
                        Row.of("Oslo"));
        commitRows(FAMILY, viewed.get(), ann, Row.of("b", null, new String[] {"9"}, null));
        commitRows(FAMILY, viewed.get(), ann);
        assertThat(
                        db.rows(
                                "SELECT id, position, id_2, born + 1, share * 2, tags[2] FROM t__kids ORDER BY 2"))
                .containsExactly("a|1|k1|2026-03-02|0.50|8", "a|2|k2|null|null|null");
        assertThat(db.rows("SELECT * FROM t__phones ORDER BY 2"))
                .containsExactly("a|1|111", "a|2|112");
        assertThat(db.rows("SELECT * FROM t__home")).containsExactly("a|1|Oslo");

        db.execute("CREATE VIEW cities AS SELECT city FROM t__home");
        Merge.Builder refresh =
                Merge.into(BY_ID.withChildViews(Map.of("phones", "t__phones", "home", "t__home")))
                        .refresh(Merge.Refresh.REBUILD);
        String changed = "id STRING, phones ARRAY<INT>, home ROW<city STRING, zip INT>";
        Journal.rehearse(
                new WarehouseDestination(db.warehouse()),
                table(),
                rowType(changed),
                refresh.build(),
                NO_MARK,
                List.of());
        commitRows(changed, refresh, Row.of("a", new Integer[] {5}, Row.of("Bergen", 5003)));
        assertThat(
                        db.rows(
                                "SELECT phones + zip FROM t__phones JOIN t__home USING (id) JOIN cities USING (city)"))
                .containsExactly("5008");
        assertThat(
                        db.rows(
                                "SELECT table_name FROM information_schema.tables WHERE table_name LIKE '%kids' AND table_schema = '"
                                        + schema
                                        + "'"))
                .isEmpty();
        assertRemedy(
                Remedy.RENAME_TABLE,
                null,
                () ->
                        commitRows(
                                changed,
                                Merge.into(BY_ID.withChildViews(Map.of("home", "cities")))),
                "another table or view has it");
    }
}
