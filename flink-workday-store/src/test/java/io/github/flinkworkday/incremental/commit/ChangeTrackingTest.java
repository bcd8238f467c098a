package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class ChangeTrackingTest extends CommitTestBase {
    private static Merge.Builder tracked() {
        return Merge.into(BY_ID.trackingChangesFor(TableDefinition.DEFAULT_CHANGES_RETENTION));
    }

    /** Each with the number of the commit that stamped it. */
    private List<String> changes() {
        return db.rows(
                "SELECT id, v, (SELECT count(*) FROM t_inc WHERE loaded_at <= _loaded_at) FROM t_changes ORDER BY 3, 1, 2");
    }

    /** The number of the last commit whose old rows may be missing. */
    private String horizon() {
        try (WarehouseWriter load = begin()) {
            Instant time =
                    ChangeTracking.horizonOf(load.table().orElseThrow().record()).orElseThrow();
            return db.rows("SELECT count(*) FROM t_inc WHERE loaded_at <= " + Sql.literal(time))
                    .get(0);
        }
    }

    @Test
    void oldRowsAreKeptThroughANewColumnUntilTheyExpire() {
        commit(tracked(), "a|1|1", "b|1|2", "c|1|3");
        commit(tracked().deleteMissing(Scope.ALL), "a|1|9", "c|1|3");
        commitAs(
                COLUMNS + ", memo STRING",
                Merge.into(tracked().build().table.withSoftDeletes()).deleteMissing(Scope.ALL),
                "a|1|9|null");

        assertThat(changes()).containsExactly("a|1|2", "a|9|2", "b|2|2", "c|3|3", "c|3|3");
        assertThat(db.rows("SELECT memo FROM t_changes WHERE _deleted_at IS NOT NULL")).hasSize(1);
        assertThat(horizon()).isEqualTo("1");

        // The clock stands still, so commits lie a microsecond apart.
        commit(Merge.into(BY_ID.trackingChangesFor(Duration.ofNanos(1000))));
        assertThat(changes()).containsExactly("a|9|2", "c|3|3", "c|3|3");
        assertThat(horizon()).isEqualTo("2");

        commit(upsert());
        assertThat(db.tables(schema))
                .containsExactlyInAnyOrder("t", "t_inc", "_incremental_tables");
    }

    @Test
    void whatGoesUnseenMovesTheHorizon() {
        commit(tracked(), "a|1|1");
        commitAs("id STRING, d DATE, v BIGINT", tracked(), "a|1|2");
        assertThat(horizon()).isEqualTo("2");

        db.execute("DELETE FROM t");
        commit(tracked(), "b|1|3");
        assertThat(horizon()).isEqualTo("3");

        commitAs("id STRING, d DATE, v BIGINT", tracked().refresh(Merge.Refresh.REBUILD), "b|1|4");
        assertThat(horizon()).isEqualTo("4");
        assertThat(changes()).containsExactly("b|4|4");

        try (Session session = db.warehouse().connect()) {
            new TableEdit(session, table()).truncate();
            assertThat(db.rows("SELECT v FROM t_changes")).containsExactly("4");
            session.tables().drop(table());
        }
        assertThat(db.tables(schema)).containsExactly("_incremental_tables");
    }

    @Test
    void aTableOfTheViewsNameIsLeftAlone() {
        db.execute("CREATE TABLE t_changes (mine int)");
        assertRemedy(Remedy.RENAME_TABLE, null, () -> commit(tracked(), "a|1|1"), "t_changes");
    }
}
