package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.destination.Merge;

/** The rows that a run has read, and how they are to land. */
final class Evaluation {
    final StagedRows rows;
    final Merge.Builder merge;

    Evaluation(StagedRows rows, Merge.Builder merge) {
        this.rows = rows;
        this.merge = merge;
    }
}
