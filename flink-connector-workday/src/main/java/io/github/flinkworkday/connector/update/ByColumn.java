package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** A report whose prompts filter one of its columns, so each row tells which range it is in. */
@Internal
public final class ByColumn extends Incremental {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final List<String> sequence;

    /**
     * @param sequence the columns that order a key's versions; empty without a key
     */
    public ByColumn(Prompts prompts, Cursor cursor, String column, List<String> sequence) {
        super(prompts, cursor, !sequence.isEmpty());
        this.column = column;
        this.sequence = List.copyOf(sequence);
    }

    @Override
    public Kind kind() {
        return Kind.BY_COLUMN;
    }

    @Override
    public Optional<String> cursorColumn() {
        return Optional.of(column);
    }

    @Override
    public Winner winner() {
        if (!keyed) {
            return Winner.LAST_READ;
        }
        return sequence.get(0).equals(column) ? Winner.LATEST_BY_CURSOR : Winner.GREATEST_SEQUENCE;
    }

    /** A column of dates keeps its date prompts. */
    @Override
    public Incremental withPromptsTaking(ChronoUnit unit) {
        boolean moments = timeline.timestampCursor && unit.isTimeBased();
        return new ByColumn(
                prompts,
                cursor.on(new Timeline(zone, timeline.timestampCursor, moments)),
                column,
                sequence);
    }

    @Override
    public <T> T speaksFor(UpdatePlan plan, StoredRows<T> rows) {
        Range values = covered(plan);
        T range = rows.between(column, bound(values.first), bound(values.last));
        // Without a key, each read brings all rows that have no date.
        return plan.coversUndated() || !keyed ? rows.withUndated(range) : range;
    }

    @Override
    public <T> T notAfter(UpdatePlan plan, StoredRows<T> rows) {
        return rows.withUndated(rows.between(column, null, bound(covered(plan).last)));
    }

    @Override
    long greatestRead(UpdatePlan plan, ReadWindows read, long firstUnread) {
        return read.greatestBefore(firstUnread);
    }

    @Override
    Range loaded(UpdatePlan plan) {
        return covered(plan);
    }

    /** Null for an open end. */
    @Nullable
    private Point bound(long value) {
        return value == Long.MAX_VALUE ? null : timeline.point(value);
    }
}
