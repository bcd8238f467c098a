package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Reject;

import org.apache.flink.annotation.Internal;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The backfills that an increment needs beside itself: of new split values, and of rows that were
 * set aside.
 */
@Internal
public record CatchUp(PreparedUpdate update) {
    /**
     * The history of split values that are new since the last commit. It must be committed first.
     */
    public Optional<UpdatePlan> ofNewValues() {
        UpdatePlan plan = update.plan();
        List<List<String>> fresh =
                plan.partitions.stream().filter(value -> !update.coverage().has(value)).toList();
        if (!applies()
                || !update.tracksSplitValues()
                || update.coverage().loaded().isEmpty()
                || fresh.isEmpty()) {
            return Optional.empty();
        }
        // Without a key the range is replaced, so it needs the rows of all values.
        List<List<String>> values = isKeyed() ? fresh : plan.partitions;
        return update.shape().historyBefore(plan).map(history -> history.withPartitions(values));
    }

    /**
     * The ranges that hold rows which are still set aside, and which the increment has not just
     * read.
     */
    public List<UpdatePlan> ofRejects(Coverage coverage, Progress reached) {
        Shape shape = update.shape();
        UpdatePlan increment = update.plan();
        List<Reject> unread =
                coverage.rejects().stream()
                        .filter(row -> applies() && !shape.covers(increment, row))
                        .toList();
        return shape.backfills(unread, reached, increment.began).stream()
                .map(backfill -> backfill.withPartitions(increment.partitions))
                .toList();
    }

    /** A read of everything, for rows that have left the place where they were set aside. */
    public Optional<UpdatePlan> ofMissingRejects(Collection<Reject> missing, Progress reached) {
        if (missing.isEmpty() || !applies()) {
            return Optional.empty();
        }
        UpdatePlan all = update.shape().backfillOfAll(update.plan(), missing, reached);
        return Optional.of(all.withPartitions(update.plan().partitions));
    }

    private boolean applies() {
        return update.plan().kind == UpdatePlan.Kind.INCREMENT
                && !update.plan().isEmpty()
                && !update.settings().fullRefresh();
    }

    private boolean isKeyed() {
        return !update.table().report().table().primaryKeys().isEmpty();
    }
}
