package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.testing.MergeCase;

import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.IntType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

class MergeTest extends CommitTestBase {
    private static final DeleteGuard HALF = DeleteGuard.of(0.5, "Ask first.");
    private static final String FLAGGED = COLUMNS + ", flag BOOLEAN";

    private static Merge.Builder byDate() {
        return upsert().sequenceBy(List.of("d")).replacing(Merge.Replaces.NOT_NEWER);
    }

    @ParameterizedTest
    @MethodSource("io.github.flinkworkday.testing.MergeCase#all")
    void decidesAsTheStreamingOperatorDoes(MergeCase given) {
        Function<List<String>, String[]> barred =
                rows -> rows.stream().map(row -> row.replace(' ', '|')).toArray(String[]::new);
        commit(byDate(), barred.apply(given.stored()));
        Merge.Builder merge =
                byDate().correctWithin(Scope.ALL).guard(DeleteGuard.of(given.maxShare(), ""));
        if (given.sweep()) {
            merge.deleteMissing(Scope.ALL);
        }
        if (given.result() == null) {
            assertRefused(
                    Kind.TOO_MANY_DELETES,
                    () -> commit(merge, barred.apply(given.read())),
                    "would delete");
        } else {
            commit(merge, barred.apply(given.read()));
            assertThat(stored()).containsExactlyInAnyOrder(barred.apply(given.result()));
        }
    }

    private static Merge.Builder history() {
        return Merge.of(WriteMode.HISTORY, KEY);
    }

    private List<String> versions() {
        return db.rows("SELECT id, v, \"__END_AT\" IS NULL FROM t ORDER BY id, \"__START_AT\"");
    }

    private static String[] keys(int count) {
        return IntStream.range(0, count).mapToObj(i -> "k" + i + "|1|1").toArray(String[]::new);
    }

    @Test
    void onlyChangedRowsGetANewLoadTime() {
        assertThat(commit(upsert(), "a|1|1", "b|1|null")).isEqualTo(counts(2, 2, 0, 0, 0));
        assertThat(commit(upsert(), "a|1|2", "b|1|null", "c|2|3")).isEqualTo(counts(3, 1, 1, 1, 0));
        assertThat(commit(upsert())).isEqualTo(RowCounts.NONE);

        assertThat(stored()).containsExactly("a|1|2", "b|1|null", "c|2|3");
        assertThat(db.rows("SELECT id FROM t WHERE _loaded_at > (SELECT min(_loaded_at) FROM t)"))
                .containsExactlyInAnyOrder("a", "c");
        assertThat(db.tables(schema))
                .containsExactlyInAnyOrder("t", "t_inc", "_incremental_tables");
    }

    @Test
    void aStaleRowLosesAndNullIsTheLeast() {
        commit(
                byDate(),
                "stale|5|1",
                "tie|5|1",
                "was null|null|1",
                "is null|5|1",
                "both null|null|1");
        commit(
                byDate(),
                "stale|4|2",
                "tie|5|2",
                "was null|1|2",
                "is null|null|2",
                "both null|null|2");

        assertThat(db.rows("SELECT id FROM t WHERE v = 2"))
                .containsExactlyInAnyOrder("tie", "was null", "both null");
    }

    @Test
    void laterSequenceColumnsBreakTiesAndTextSortsByCodePoint() {
        Merge.Builder commit =
                upsert().sequenceBy(List.of("n", "s")).replacing(Merge.Replaces.NOT_NEWER);
        commitAs("id STRING, n INT, s STRING", commit, "a|1|a", "b|1|B", "c|9|z");
        commitAs("id STRING, n INT, s STRING", commit, "a|1|B", "b|1|a", "c|10|a");

        assertThat(db.rows("SELECT id, n, s FROM t ORDER BY id"))
                .containsExactly("a|1|a", "b|1|a", "c|10|a");
    }

    @Test
    void anEarlierDateWinsOnlyWhereTheStoredOneWasCovered() {
        commit(byDate(), "a|8|1", "b|12|1");
        commit(byDate().correctWithin(Scope.between("d", day(5), day(10))), "a|6|2", "b|6|2");

        assertThat(stored()).containsExactly("a|6|2", "b|12|1");
    }

    @Test
    void aBackfillKeepsVersionsAfterItsRange() {
        commit(upsert(), "a|3|1", "b|9|1", "c|null|1");
        commit(
                upsert().replaceOnlyWithin(Scope.between("d", null, day(8)).withNulls()),
                "a|2|2",
                "b|2|2",
                "c|2|2");

        assertThat(stored()).containsExactly("a|2|2", "b|9|1", "c|2|2");
    }

    @Test
    void theNewestOfSeveralRowsWinsAndATieIsRefused() {
        assertThat(commit(byDate(), "a|1|1", "a|3|3", "a|1|2", "b|1|1", "b|1|1"))
                .isEqualTo(counts(5, 2, 0, 3, 0));
        assertRefused(Kind.INVALID, () -> commit(byDate(), "c|4|1", "c|4|2"), "(id) = (c)");
        assertRefused(Kind.INVALID, () -> commit(byDate(), "null|4|1"), "'id' is NULL in 1");

        assertThat(stored()).containsExactly("a|3|3", "b|1|1");
    }

    @Test
    void insertNewKeepsTheFirstRowOfAKey() {
        Merge.Builder hub = Merge.of(WriteMode.INSERT_NEW, KEY).sequenceBy(List.of("d"));
        commit(hub, "a|2|1", "a|1|3", "a|1|2");
        commit(hub, "a|3|9", "b|3|9");

        assertThat(stored()).containsExactly("a|1|2", "b|3|9");
    }

    @Test
    void aSweepDeletesOnlyWhatItCoveredAndSparesRowsThatAreAliveOnly() {
        commit(upsert(), "before|1|1", "gone|5|1", "kept|5|1", "moved|5|1", "undated|null|1");
        Merge.Builder sweep =
                upsert().aliveOnlyWhen("flag")
                        .deleteMissing(Scope.between("d", day(4), day(9)))
                        .guard(HALF);

        assertThat(
                        commitAs(
                                        FLAGGED,
                                        sweep,
                                        "kept|5|1|false",
                                        "kept|11|7|true",
                                        "moved|11|2|true",
                                        "new|11|1|true")
                                .rows())
                .isEqualTo(counts(1, 0, 0, 1, 1));
        assertThat(stored())
                .containsExactly("before|1|1", "kept|5|1", "moved|5|1", "undated|null|1");

        commit(upsert().deleteMissing(Scope.between("d", day(6), null).withNulls()).guard(HALF));
        assertThat(stored()).containsExactly("before|1|1", "kept|5|1", "moved|5|1");
    }

    @Test
    void theGuardRefusesTooManyDeletesWithNothingChanged() {
        commit(upTo(1), keys(30));

        assertRefused(
                Kind.TOO_MANY_DELETES,
                () -> commit(upsert().deleteMissing(Scope.ALL).guard(HALF), upTo(2), keys(14)),
                "16 of the 30",
                "Ask first.");
        assertThat(mark()).isEqualTo(day(1));
        assertThat(commit(upsert().deleteMissing(Scope.ALL).guard(HALF), keys(15)).deleted())
                .isEqualTo(15);
        assertThat(commit(upsert().deleteMissing(Scope.ALL).guard(HALF), keys(5)).deleted())
                .isEqualTo(10);
        assertRefused(
                Kind.TOO_MANY_DELETES,
                () ->
                        commit(
                                upsert().deleteMissing(Scope.between("d", day(1), day(1)))
                                        .guard(HALF)),
                "all 5 rows");
        assertThat(commit(upsert().deleteMissing(Scope.ALL)).deleted()).isEqualTo(5);
    }

    @Test
    void aSoftDeleteIsMarkedOnceAndClearedWhenTheKeyReturns() {
        commit(byDate(), "a|5|1", "b|5|1");
        Merge.Builder snapshot =
                Merge.into(BY_ID.withSoftDeletes())
                        .sequenceBy(List.of("d"))
                        .replacing(Merge.Replaces.NOT_NEWER)
                        .deleteMissing(Scope.ALL)
                        .guard(HALF);

        assertThat(commit(snapshot, "a|5|1")).isEqualTo(counts(1, 0, 0, 1, 1));
        assertThat(commit(snapshot, "a|5|1")).isEqualTo(counts(1, 0, 0, 1, 0));
        assertThat(db.rows("SELECT id FROM t WHERE _deleted_at = _loaded_at")).containsExactly("b");
        assertThat(commit(snapshot, "a|5|1", "b|4|2")).isEqualTo(counts(2, 1, 0, 1, 0));
        assertThat(db.rows("SELECT id, v FROM t WHERE _deleted_at IS NULL"))
                .containsExactlyInAnyOrder("a|1", "b|2");
    }

    @Test
    void aFlaggedRowDeletesItsKeyUnlessItIsStale() {
        commit(byDate(), "a|5|1", "b|5|1", "c|5|1");

        assertThat(
                        commitAs(
                                        FLAGGED,
                                        byDate().deleteWhen("flag"),
                                        "a|6|1|true",
                                        "b|4|1|true",
                                        "c|6|2|true",
                                        "c|7|3|null",
                                        "d|6|1|true")
                                .rows())
                .isEqualTo(counts(5, 0, 1, 3, 1));
        assertThat(stored()).containsExactly("b|5|1", "c|7|3");
    }

    @Test
    void aSnapshotWithoutAKeyIsAMultiset() {
        Merge.Builder snapshot =
                Merge.of(WriteMode.APPEND, List.of()).deleteMissing(Scope.ALL).guard(HALF);
        commit(snapshot, "a|1|null", "a|1|null", "a|1|null", "b|1|1");

        assertThat(commit(snapshot, "a|1|null", "a|1|null", "b|1|1", "b|1|1"))
                .isEqualTo(counts(4, 1, 0, 3, 1));
        assertThat(stored()).containsExactly("a|1|null", "a|1|null", "b|1|1", "b|1|1");
        assertThat(db.rows("SELECT count(*) FROM t GROUP BY _loaded_at ORDER BY _loaded_at"))
                .containsExactly("3", "1");
        assertRefused(Kind.TOO_MANY_DELETES, () -> commit(snapshot), "all 4 rows");
        assertThat(commit(snapshot, keys(30))).isEqualTo(counts(30, 30, 0, 0, 4));
        assertRefused(Kind.TOO_MANY_DELETES, () -> commit(snapshot, keys(3)), "27 of the 30");
    }

    @Test
    void aHistoryGetsAVersionOnlyForARealChange() {
        commit(history(), "a|1|1", "b|1|1");
        assertThat(commit(history(), "a|1|2", "b|1|1")).isEqualTo(counts(2, 0, 1, 1, 0));
        assertThat(
                        commit(
                                        Merge.into(history().build().table.withSoftDeletes())
                                                .sequenceBy(history().build().roles.sequence)
                                                .replacing(history().build().replacement.replaces)
                                                .deleteMissing(Scope.ALL)
                                                .guard(HALF),
                                        "a|1|2")
                                .deleted())
                .isOne();
        assertThat(commit(history(), "b|1|1").inserted()).isOne();
        commitAs("id STRING, v INT", history(), "a|3");

        assertThat(versions())
                .containsExactly("a|1|false", "a|2|false", "a|3|true", "b|1|false", "b|1|true");
        assertThat(db.rows("SELECT count(*) FROM t WHERE d IS NULL")).containsExactly("0");
        assertThat(db.rows("SELECT id FROM t WHERE _deleted_at = \"__END_AT\""))
                .containsExactly("b");
        assertThat(
                        db.rows(
                                "SELECT n.v FROM t o JOIN t n ON o.id = n.id AND o.\"__END_AT\" = n.\"__START_AT\" ORDER BY 1"))
                .containsExactly("2", "3");
    }

    @Test
    void aHelperColumnBreaksTiesButNeverOutranksTheSequence() {
        commitAs(
                COLUMNS + ", fetched INT",
                upsert().sequenceBy(List.of("d"))
                        .replacing(Merge.Replaces.NOT_NEWER)
                        .breakTiesBy("fetched"),
                "a|1|2|9",
                "a|1|1|8",
                "b|2|2|8",
                "b|1|1|9");

        assertThat(stored()).containsExactly("a|1|2", "b|2|2");
    }

    @Test
    void aLaterCommitOfOneLoadAmendsOnlyThatLoadsVersions() {
        commit(history(), "a|1|1");
        commit(history(), "b|1|1");

        assertThat(
                        commit(
                                history().amendVersionsSince(CLOCK.instant().plusNanos(1000)),
                                "a|2|2",
                                "b|2|2"))
                .isEqualTo(counts(2, 0, 2, 0, 0));
        assertThat(versions()).containsExactly("a|1|false", "a|2|true", "b|2|true");
    }

    @Test
    void aFullRefreshKeepsTheHistoryAlsoWithANewTypeOrKey() {
        commit(history(), "a|1|1", "b|1|1", "c|1|1");
        commitAs(
                "id STRING, d DATE, v STRING",
                history().refresh(Merge.Refresh.FULL),
                "a|1|1",
                "b|1|x");
        assertThat(versions()).containsExactly("a|1|true", "b|1|false", "b|x|true", "c|1|false");

        assertRefused(
                Kind.INVALID,
                () -> commit(history().refresh(Merge.Refresh.FULL), "a|1|1"),
                "history",
                "'v'");
        commitAs(
                "id STRING, d DATE, v STRING",
                Merge.of(WriteMode.HISTORY, List.of("id", "d")).refresh(Merge.Refresh.FULL),
                "a|1|1",
                "a|2|1");
        assertThat(versions())
                .containsExactly(
                        "a|1|false", "a|1|true", "a|1|true", "b|1|false", "b|x|false", "c|1|false");
    }

    @Test
    void columnsAreAddedAndWidenedAndAVanishedOneKeepsItsValues() {
        commit(upsert(), "a|1|1", "b|1|1");
        CommitResult result =
                commitAs(
                        "id STRING, v DECIMAL(4, 2), note STRING",
                        upsert(),
                        "a|1.25|x",
                        "b|1|null");

        assertThat(result.rows()).isEqualTo(counts(2, 0, 1, 1, 0));
        assertThat(result.addedColumns()).containsExactly("note");
        assertThat(result.absentColumns()).containsExactly("d");
        assertThat(stored()).containsExactly("a|1|1.25", "b|1|1.00");
    }

    @Test
    void aChangeThatCannotBeWidenedNeedsAFullRefresh() {
        commit(bookmark(new DateType(), day(9), Map.of("old", "x")), "a|1|1", "b|1|1");
        String columns = "id STRING, v STRING, n INT";
        Merge.Builder newKey = Merge.of(WriteMode.UPSERT, List.of("n"));

        assertRefused(
                Kind.SCHEMA_CHANGED,
                () -> commitAs(columns, upsert(), "a|x|1"),
                "'v'",
                "INT",
                "STRING",
                "full refresh");
        assertRefused(
                Kind.SCHEMA_CHANGED, () -> commitAs(columns, newKey, "a|x|1"), "the key (id)");
        assertRefused(Kind.SCHEMA_CHANGED, () -> commit(history(), "a|1|1"), "no history");
        assertRefused(
                Kind.SCHEMA_CHANGED,
                () -> commit(bookmark(new IntType(), null, Map.of())),
                "cursor");
        assertThat(db.rows("SELECT * FROM t").get(0).split("\\|")).hasSize(4);

        commitAs(
                columns,
                newKey.refresh(Merge.Refresh.FULL),
                bookmark(new IntType(), 2, Map.of()),
                "null|x|1",
                "null|y|2");
        assertThat(db.rows("SELECT id, v, n FROM t ORDER BY n"))
                .containsExactly("null|x|1", "null|y|2");
        try (WarehouseWriter load = begin()) {
            assertThat(load.marks().of(Dataflow.DEFAULT)).isEqualTo(2);
            assertThat(load.state().properties()).isEmpty();
            assertThat(load.table().orElseThrow().key()).containsExactly("n");
            assertThat(load.table().orElseThrow().dataType().getFieldNames())
                    .containsExactly("id", "v", "n");
        }
    }

    @Test
    void aFullRefreshOfTheSameShapeLeavesUnchangedRowsAlone() {
        commit(upTo(9), "a|9|1", "b|1|1", "c|1|1");

        assertThat(
                        commit(
                                upsert().sequenceBy(List.of("d"))
                                        .replacing(Merge.Replaces.NOT_NEWER)
                                        .refresh(Merge.Refresh.FULL),
                                upTo(5),
                                "a|5|1",
                                "b|1|1"))
                .isEqualTo(counts(2, 0, 1, 1, 1));
        assertThat(mark()).isEqualTo(day(5));
    }

    @Test
    void aComparisonNamesMissingExtraAndDifferentKeysAndWritesNothing() {
        commit(upsert(), "same|5|1", "edited|5|1", "extra|5|1", "outside|1|1");

        assertThat(
                        compare(
                                upsert(),
                                Scope.between("d", day(4), null),
                                "same|5|1",
                                "edited|5|2",
                                "new|6|1"))
                .containsExactly("MISSING [new]", "EXTRA [extra]", "DIFFERENT [edited] in [v]");
        assertThat(
                        compare(
                                Merge.of(WriteMode.APPEND, List.of()),
                                Scope.ALL,
                                "same|5|1",
                                "same|5|1",
                                "edited|5|1",
                                "extra|5|1"))
                .containsExactlyInAnyOrder(
                        "MISSING [same, 2026-03-05, 1]", "EXTRA [outside, 2026-03-01, 1]");
        assertThat(db.rows("SELECT count(*) FROM t_inc")).containsExactly("1");
        assertThat(db.tables(schema)).hasSize(3);
    }

    private List<String> compare(Merge.Builder commit, Scope scope, String... rows) {
        List<String> found = new ArrayList<>();
        try (Session session = db.warehouse().connect();
                StagedRows staged = fill(session, COLUMNS, rows)) {
            staged.differences(
                    commit.build(), scope, difference -> found.add(difference.toString()));
        }
        return found;
    }

    @Test
    void theGuardCountsMissingAndFlaggedRowsTogether() {
        commit(upsert(), keys(30));
        String[] rows = keys(22);
        IntStream.range(0, rows.length).forEach(i -> rows[i] += "|" + (i < 8));
        Merge.Builder snapshot = upsert().deleteWhen("flag").deleteMissing(Scope.ALL).guard(HALF);

        assertRefused(
                Kind.TOO_MANY_DELETES, () -> commitAs(FLAGGED, snapshot, rows), "16 of the 30");
        assertThat(stored()).hasSize(30);
        assertThat(
                        commitAs(FLAGGED, upsert().deleteWhen("flag").guard(HALF), rows)
                                .rows()
                                .deleted())
                .isEqualTo(8);
    }

    @Test
    void aFullRefreshToAnotherShapeIsGuardedByItsNetLoss() {
        commit(upsert(), keys(30));
        String columns = "id STRING, d DATE, v STRING";
        Merge.Builder guarded = upsert().refresh(Merge.Refresh.FULL).guard(HALF);
        Merge.Builder redefined =
                upsert().refresh(Merge.Refresh.FULL).guard(DeleteGuard.againstEmptying(""));

        assertRefused(
                Kind.TOO_MANY_DELETES, () -> commitAs(columns, guarded, keys(14)), "16 of the 30");
        assertRefused(Kind.TOO_MANY_DELETES, () -> commitAs(columns, redefined), "all 30 rows");
        assertRefused(Kind.TOO_MANY_DELETES, () -> commit(redefined), "all 30 rows");
        assertThat(stored()).hasSize(30);

        assertThat(commitAs(columns, guarded, keys(15)).rows()).isEqualTo(counts(15, 0, 15, 0, 15));
        commitAs(columns, redefined, "other|1|x");
        assertThat(stored()).containsExactly("other|1|x");
    }

    @Test
    void notEvenAFullRefreshDiscardsAHistory() {
        commit(history(), "a|1|1");
        commit(history(), "a|1|2");

        assertRefused(Kind.INVALID, () -> commit(upsert(), "a|1|3"), "drop the table");
        assertRefused(
                Kind.INVALID,
                () -> commit(upsert().refresh(Merge.Refresh.FULL), "a|1|3"),
                "drop the table");
        commit(history().refresh(Merge.Refresh.REBUILD), "a|1|2");
        assertThat(versions()).containsExactly("a|1|false", "a|2|true");
    }
}
