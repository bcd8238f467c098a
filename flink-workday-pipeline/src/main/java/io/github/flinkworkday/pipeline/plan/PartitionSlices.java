package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.UpdatePlan;

import org.apache.flink.annotation.Internal;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * Takes partitions in batches. A batch that was quick doubles the next, and a slow one halves it,
 * so that a failure costs little time.
 */
@Internal
public final class PartitionSlices implements Slices {
    static final int FIRST = 32;

    /** Each batch is spelled out in a commit's SQL. */
    private static final int MOST = 512;

    private static final Duration WORTH_A_COMMIT = Duration.ofMinutes(2);

    private final UpdatePlan whole;
    private final Clock clock;
    private Instant began;
    private int first;
    private int end;
    private int size = FIRST;

    public PartitionSlices(UpdatePlan whole, Clock clock) {
        this.whole = whole;
        this.clock = clock;
        this.began = clock.instant();
    }

    @Override
    public boolean hasNext() {
        return !whole.isEmpty() && end < whole.partitions.size();
    }

    @Override
    public UpdatePlan next(Progress progress) {
        began = clock.instant();
        first = end;
        end = Math.min(first + size, whole.partitions.size());
        return whole.withPartitions(whole.partitions.subList(first, end));
    }

    @Override
    public void read(long rows) {
        size =
                began.plus(WORTH_A_COMMIT).isAfter(clock.instant())
                        ? Math.min(2 * size, MOST)
                        : Math.max(size / 2, FIRST);
    }

    @Override
    public double share(double ofSlice) {
        return (first + (end - first) * Math.min(1, ofSlice)) / whole.partitions.size();
    }
}
