package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Locale;

import static org.assertj.core.api.Assertions.assertThat;

class OwnNamesTest extends CommitTestBase {
    private void refresh(String name) {
        try (WarehouseWriter load =
                        WarehouseWriter.begin(db.warehouse(), table().sibling(name), CLOCK);
                StagedRows staged = fill(load.session(), COLUMNS, "a|1|1")) {
            load.commit(staged, upsert().refresh(Merge.Refresh.FULL).build(), upTo(1));
        }
    }

    private String inAnyCase(String name) {
        return db.isPostgres() ? name : name.toUpperCase(Locale.ROOT);
    }

    @Test
    void noTableTakesTheNameOfALogInEitherOrder() {
        refresh("x");
        assertRemedy(
                Remedy.RENAME_TABLE,
                null,
                () -> refresh(inAnyCase("x_inc")),
                "is the increment log of");
        assertThat(db.rows("SELECT increment_value FROM x_inc")).containsExactly("2026-03-01");
        db.execute("DROP TABLE x_inc");
        assertRemedy(Remedy.RENAME_TABLE, null, () -> refresh("x_inc"), "is the increment log of");

        refresh(inAnyCase("y_inc"));
        assertRemedy(
                Remedy.RENAME_TABLE,
                null,
                () -> WarehouseWriter.begin(db.warehouse(), table().sibling("y"), CLOCK),
                "another table has it");
    }

    @Test
    void aLogThatAppearsDuringAFirstLoadIsNotOverwritten() {
        try (WarehouseWriter load = WarehouseWriter.begin(db.warehouse(), table().log(), CLOCK);
                StagedRows staged = fill(load.session(), COLUMNS, "a|1|1")) {
            commit(upTo(5));
            assertRemedy(
                    Remedy.RENAME_TABLE,
                    null,
                    () ->
                            load.commit(
                                    staged, upsert().refresh(Merge.Refresh.FULL).build(), NO_MARK),
                    "is the increment log of");
        }
        assertThat(mark()).isEqualTo(day(5));
    }

    @Test
    void aTableUnderTheNameOfADroppedLogIsNotDroppedInItsPlace() {
        refresh("x");
        db.execute("DROP TABLE x; DROP TABLE x_inc");
        refresh("x_inc");

        assertRemedy(Remedy.RENAME_TABLE, null, () -> refresh("x"), "another table has it");
        try (Session session = db.warehouse().connect()) {
            session.tables().drop(table().sibling("x"));
        }
        assertThat(db.rows("SELECT id FROM x_inc")).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"_incremental_tables", "_workday_runs", "x_increment_source"})
    void ourOtherNamesAreRefused(String name) {
        assertRemedy(Remedy.RENAME_TABLE, null, () -> refresh(inAnyCase(name)), "are kept for");
        assertThat(db.tables(schema)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"_workday_x", "x_increment_source"})
    void aTableThatAlreadyHasSuchANameKeepsWorking(String name) {
        refresh("x");
        db.execute(
                "ALTER TABLE x RENAME TO %1$s; DROP TABLE x_inc; UPDATE _incremental_tables SET table_name = '%1$s'"
                        .formatted(name));

        refresh(name);
        assertThat(db.rows("SELECT rows_unchanged FROM " + name + "_inc")).containsExactly("1");
    }
}
