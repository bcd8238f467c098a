package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import static java.util.Objects.requireNonNull;

/** Says in the warehouse's terms which stored rows an update speaks for. */
@Internal
public final class Scopes {
    private Scopes() {}

    public static Scope coveredBy(UpdatePlan plan, ReportTable table) {
        Cursor cursor = table.rules.cursor;
        if (cursor == null) {
            return Scope.ALL;
        }
        Range values = plan.covered(table.rules);
        Scope range =
                Scope.between(
                        cursor.column(),
                        valueOf(cursor, values.first),
                        valueOf(cursor, values.last));
        return plan.coversUndated() ? range.withNulls() : range;
    }

    /** The rows that are not dated after an update's range. */
    public static Scope notAfter(UpdatePlan plan, ReportTable table) {
        Cursor cursor = requireNonNull(table.rules.cursor);
        return Scope.between(cursor.column(), null, valueOf(cursor, plan.covered(table.rules).last))
                .withNulls();
    }

    /** Null for an open end. */
    @Nullable
    public static Object valueOf(Cursor cursor, long value) {
        return value == Long.MAX_VALUE ? null : StoredState.valueOf(cursor.timeline.point(value));
    }
}
