package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Partitioned;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What the filters of a query leave for one update to read. It never changes their result. */
final class Narrowing {
    private static final Logger LOG = LoggerFactory.getLogger(Narrowing.class);

    static final Narrowing NONE = new Narrowing(Range.ALL, Range.ALL, Set.of());

    /** The cursor values that the query asks for. */
    private final Range asked;

    /** The cursor values that must be read to answer it. */
    private final Range needed;

    private final Set<List<String>> skippedPartitions;

    private Narrowing(Range asked, Range needed, Set<List<String>> skippedPartitions) {
        this.asked = asked;
        this.needed = needed;
        this.skippedPartitions = skippedPartitions;
    }

    static Narrowing by(ResolvedExpression filter, DeclaredTable declared, Constants constants) {
        ReportTable table = declared.table;
        Instant now = declared.calendar.instant();
        if (table.shape.kind() == Shape.Kind.PARTITIONED) {
            PartitionFilter partitions = new PartitionFilter(table, constants);
            return new Narrowing(
                    Range.ALL,
                    Range.ALL,
                    firstPlan(table, now).partitions.stream()
                            .filter(partition -> partitions.excludes(filter, partition))
                            .collect(Collectors.toSet()));
        }
        return table.shape
                .cursorColumn()
                .map(column -> byCursor(filter, declared, column, constants))
                .orElse(NONE);
    }

    /**
     * A version within the filter may be superseded by one outside it, which must then be read too.
     */
    private static Narrowing byCursor(
            ResolvedExpression filter, DeclaredTable declared, String column, Constants constants) {
        ReportTable table = declared.table;
        LogicalTypeRoot type =
                table.shape.hasTimestampCursor()
                        ? LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE
                        : LogicalTypeRoot.DATE;
        TimeFilter cursor = new TimeFilter(column, type, constants);
        Range asked = cursor.bounds(filter);
        if (table.layout.key.isEmpty() || table.layout.key.contains(column)) {
            return new Narrowing(asked, asked, Set.of());
        }
        // Only where the latest version wins can earlier ones go unread, and even those supersede
        // an undated one.
        boolean earlierNeverWins =
                table.shape.winner() == Shape.Winner.LATEST_BY_CURSOR
                        && !cursor.asksForUndated(filter);
        return new Narrowing(
                asked,
                earlierNeverWins || declared.isReadFromAMark()
                        ? new Range(asked.first, Range.ALL.last)
                        : Range.ALL,
                Set.of());
    }

    Narrowing and(Narrowing other) {
        Set<List<String>> skipped = new HashSet<>(skippedPartitions);
        skipped.addAll(other.skippedPartitions);
        return new Narrowing(asked.intersect(other.asked), needed.intersect(other.needed), skipped);
    }

    ReportTable applyTo(ReportTable table, Instant now) {
        if (skippedPartitions.isEmpty()) {
            return table.with(table.layout, table.schedule.limitedTo(needed));
        }
        List<List<String>> all = firstPlan(table, now).partitions;
        Set<List<String>> skipped = new HashSet<>(skippedPartitions);
        if (skipped.containsAll(all)) {
            skipped.remove(all.get(all.size() - 1));
        }
        return table.with(((Partitioned) table.shape).skipping(skipped));
    }

    /**
     * Keeps an empty answer about the time before the table's start from passing for the report's.
     */
    void compareWithStart(String name, ReportTable table, Instant now) {
        if (asked.equals(Range.ALL) || asked.isEmpty()) {
            return;
        }
        Point start = table.shape.startOf(firstPlan(table, now)).orElseThrow();
        long first = table.shape.cursor().timeline.earliest(start);
        if (asked.last < first) {
            throw Errors.settings(
                    "The query asks only for rows before %s, where the table begins, so it would find none of those that the report has. Set an earlier 'cursor.start', in the table or in a hint.",
                    start);
        }
        if (asked.first != Range.ALL.first && asked.first < first) {
            LOG.warn(
                    "{} begins at {}, which is later than the query's filter. To read the report's earlier rows too, set 'cursor.start'.",
                    name,
                    start);
        }
    }

    private static UpdatePlan firstPlan(ReportTable table, Instant now) {
        return table.shape.next(
                new Progress(table.initialOffset(), null, /* promptsProved= */ false), now);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Narrowing
                && ((Narrowing) other).comparedFields().equals(comparedFields());
    }

    @Override
    public int hashCode() {
        return comparedFields().hashCode();
    }

    private List<Object> comparedFields() {
        return List.of(asked, needed, skippedPartitions);
    }
}
