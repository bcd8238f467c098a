package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.scratch.ScratchTable;

/** The rows that a run has read, and how they are to land. */
final class Evaluation {
    final ScratchTable rows;
    final Merge.Builder merge;

    Evaluation(ScratchTable rows, Merge.Builder merge) {
        this.rows = rows;
        this.merge = merge;
    }
}
