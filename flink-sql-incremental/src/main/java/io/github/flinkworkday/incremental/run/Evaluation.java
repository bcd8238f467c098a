package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.destination.Merge;

import org.apache.flink.annotation.Internal;

/** The rows that a run has read, and how they are to land. */
@Internal
public final class Evaluation {
    public final StagedRows rows;
    public final Merge.Builder merge;

    public Evaluation(StagedRows rows, Merge.Builder merge) {
        this.rows = rows;
        this.merge = merge;
    }
}
