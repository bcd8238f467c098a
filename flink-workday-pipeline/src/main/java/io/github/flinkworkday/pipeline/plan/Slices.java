package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.OpenTable;

import org.apache.flink.annotation.Internal;

import java.time.Clock;

/**
 * An update in pieces that are committed one by one, so that a long load keeps what it has read.
 */
@Internal
public interface Slices {
    static Slices of(PreparedUpdate update, OpenTable open, Clock clock) {
        return update.table().shape() == Shape.Kind.PARTITIONED && !update.settings().fullRefresh()
                ? new PartitionSlices(update.plan(), clock)
                : RangeSlices.of(update, open);
    }

    boolean hasNext();

    UpdatePlan next(Progress progress);

    /** Tells how many rows the last slice had. */
    void read(long rows);

    /** How much of the whole is read, given how much of the current slice is. */
    double share(double ofSlice);
}
