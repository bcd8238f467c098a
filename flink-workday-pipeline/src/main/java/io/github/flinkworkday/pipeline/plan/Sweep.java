package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The part of a table that one sweep reads again.
 *
 * @param days those of the share that the table has; for partitions, their positions
 * @param alreadyRead those that the regular update of the same run has read
 * @param since when that update began
 * @param comparesOnly whether it may change nothing, since no one has said that old partitions
 *     follow the report
 */
@Internal
public record Sweep(
        SweepSchedule.Share share,
        Days days,
        Days alreadyRead,
        Instant since,
        long storedRows,
        boolean comparesOnly) {
    private static final int DAYS_IN_A_COMMIT = 366;

    /** One mistyped date can make a table begin centuries ago, and few rows are that old. */
    private static final int MOST_COMMITS = 25;

    /**
     * The days of each commit, newest first: most edits move a row forward, and it is then found
     * before it is missed.
     */
    public List<Days> commits(Shape shape) {
        if (storedRows <= SweepSchedule.LEAST_ROWS || !shape.takesWindows()) {
            return List.of(days);
        }
        List<Days> pieces = new ArrayList<>();
        Days rest = days;
        while (!rest.isEmpty()) {
            boolean isLast = pieces.size() == MOST_COMMITS - 1;
            Days older = isLast ? Days.NONE : rest.oldest(rest.count() - DAYS_IN_A_COMMIT);
            pieces.add(rest.minus(older));
            rest = older;
        }
        return pieces;
    }
}
