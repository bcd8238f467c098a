package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Set;

/**
 * What earlier runs left for one table, in the connector's terms.
 *
 * @param startsOver whether the mark and the loaded partitions no longer speak for the rows
 */
@Internal
public record StoredState(TableState table, StoredProperties properties, boolean startsOver) {
    public static final StoredState NONE = of("", TableState.NONE);

    public static StoredState of(String name, TableState table) {
        return new StoredState(
                table,
                StoredProperties.from(name, table.properties()),
                table.is(Trait.WAS_EMPTIED));
    }

    public StoredState startingOver() {
        return new StoredState(table, properties, true);
    }

    /** See {@link Definition#following}. */
    public StoredState following(Map<String, String> newAliases, Set<String> gone) {
        return new StoredState(
                table,
                properties.with(properties.definition().following(newAliases, gone)),
                startsOver);
    }

    public boolean exists() {
        return table.is(Trait.EXISTS);
    }

    /** Whether a pipeline loads the table without a cursor. */
    public boolean isSnapshot() {
        return properties.firstStart() == null && isLoadedByPipeline();
    }

    public boolean isLoadedByPipeline() {
        return StoredProperties.isIn(table.properties());
    }

    /** The rows of an earlier release, or of another program, are not removed unasked. */
    public Sweeps sweeps() {
        return table.is(Trait.HAS_ROWS) && !Sweeps.areIn(table.properties())
                ? properties.sweeps().promising()
                : properties.sweeps();
    }

    @Nullable
    public Object mark() {
        return startsOver ? null : table.mark();
    }

    /** A reset starts over with partitions, as it does with a mark. */
    public Coverage coverage() {
        return startsOver || table.is(Trait.WAS_RESET) ? Coverage.NONE : properties.coverage();
    }

    public Progress progress(ReportTable report) {
        Object mark = mark();
        Point from = mark == null ? report.initialOffset() : pointOf(mark, report.shape.zone);
        // After a reset, what was learnt about another report says nothing about this one.
        boolean sameReport =
                report.reportIdentity()
                        .equals(properties.definition().parts().get(Definition.Part.REPORT));
        return sameReport
                ? new Progress(from, properties.firstStart(), properties.promptsProved())
                : new Progress(from, mark == null ? null : properties.firstStart(), false);
    }

    /**
     * A destination's value as a point. It is text only where a person wrote into a snapshot's log.
     */
    public static Point pointOf(Object value, ZoneId zone) {
        if (value instanceof LocalDate day) {
            return Point.of(day);
        } else if (value instanceof Instant time) {
            return Point.of(time);
        }
        try {
            return Point.parse(value.toString(), zone);
        } catch (DateTimeException e) {
            throw ExplainedException.needsAPerson(
                    "The mark in the increment log, %s, is neither a date nor a time. Start over with the reset command."
                            .formatted(value));
        }
    }

    /** A point as a destination holds it. */
    @Nullable
    public static Object valueOf(@Nullable Point point) {
        if (point == null) {
            return null;
        }
        return point.isDate() ? point.toDate(ZoneOffset.UTC) : point.toInstant(ZoneOffset.UTC);
    }
}
