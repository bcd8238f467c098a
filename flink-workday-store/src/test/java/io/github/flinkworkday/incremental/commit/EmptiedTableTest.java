package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;

import org.apache.flink.table.types.logical.DateType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

class EmptiedTableTest extends CommitTestBase {
    private boolean wasEmptied(boolean lastLoadedByFirstRelease) {
        if (lastLoadedByFirstRelease) {
            db.execute(
                    "UPDATE _incremental_tables SET record = regexp_replace(record, '\"state.left-rows\":\"[a-z]*\",?', '')");
            db.execute("UPDATE _incremental_tables SET record = replace(record, ',}', '}')");
        }
        try (WarehouseWriter load = begin()) {
            return load.session().tables().wasEmptied(load.table().orElseThrow());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlySomeoneElseEmptiesATable(boolean firstRelease) {
        commit(upTo(1));
        assertThat(wasEmptied(firstRelease)).as("never filled").isFalse();
        commit(upTo(2), "a|1|1", "b|2|1");
        commit(upsert().deleteMissing(Scope.between("d", day(2), null)), upTo(2));
        assertThat(wasEmptied(firstRelease)).as("has a row").isFalse();
        commit(upsert().deleteMissing(Scope.ALL), upTo(2));
        commit(upTo(2));
        assertThat(wasEmptied(firstRelease)).as("emptied by a sweep").isFalse();

        commit(upTo(3), "c|3|1", "d|3|1");
        commit(upsert().deleteMissing(Scope.ALL), upTo(3), "c|3|1");
        db.execute("TRUNCATE t");
        assertThat(wasEmptied(firstRelease)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void softDeletedRowsAreRowsToo(boolean firstRelease) {
        commit(Merge.into(BY_ID.withSoftDeletes()), "a|1|1");
        commit(Merge.into(BY_ID.withSoftDeletes()).deleteMissing(Scope.ALL));
        assertThat(wasEmptied(firstRelease)).isFalse();
        db.execute("DELETE FROM t");
        assertThat(wasEmptied(firstRelease)).isTrue();
    }

    @Test
    void aRestartedMarkMayBeLowerAndKeepsRowsAndProperties() {
        commit(bookmark(new DateType(), day(9), Map.of("kept", "yes")), "a|9|1");
        commit(
                new Bookmark("load", new DateType(), upTo(2).advances, true, Map.of("kept", "yes")),
                "b|2|1");

        assertThat(mark()).isEqualTo(day(2));
        assertThat(stored()).hasSize(2);
        try (WarehouseWriter load = begin()) {
            assertThat(load.state().properties()).containsKey("kept");
        }
    }

    @Test
    void aShareOfOneAllowsEmptyingATable() {
        for (Merge.Builder emptying : List.of(upsert(), upsert().refresh(Merge.Refresh.FULL))) {
            commit(upsert(), "a|1|1");
            assertThat(
                            commit(emptying.deleteMissing(Scope.ALL).guard(DeleteGuard.of(1, "")))
                                    .deleted())
                    .isOne();
        }
    }
}
