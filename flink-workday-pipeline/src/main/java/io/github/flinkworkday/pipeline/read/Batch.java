package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.pipeline.commit.StagedColumns;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.List;

/** The staged rows of one commit or comparison, which one or more jobs have read. */
@Internal
public final class Batch implements AutoCloseable {
    /** What one job has read. */
    @Internal
    public record Read(UpdatePlan plan, UpdateStatus status) {}

    final List<Read> reads = new ArrayList<>();

    /** Whether a read has met fields that these rows lack, so that all must be read again. */
    boolean isOutgrown;

    private final Staged rows;
    private final StagedColumns columns;

    Batch(Staged rows, StagedColumns columns) {
        this.rows = rows;
        this.columns = columns;
    }

    public Staged rows() {
        return rows;
    }

    public StagedColumns columns() {
        return columns;
    }

    /** Of the first read. */
    public UpdateStatus status() {
        return reads.get(0).status();
    }

    /** Those whose rows are to be loaded, in the order in which they were made. */
    public List<Read> reads() {
        return reads.stream().filter(read -> read.plan().kind != UpdatePlan.Kind.CLOSING).toList();
    }

    public List<UpdatePlan> plans() {
        return reads().stream().map(Read::plan).toList();
    }

    @Override
    public void close() {
        rows.close();
    }
}
