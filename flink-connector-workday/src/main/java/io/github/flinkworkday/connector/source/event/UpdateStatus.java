package io.github.flinkworkday.connector.source.event;

import io.github.flinkworkday.connector.protocol.BadRow;
import io.github.flinkworkday.connector.protocol.BadRows;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.update.PartitionResult;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Update;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

import java.util.List;

/**
 * How far an update has come. A batch job has no checkpoints, so its caller learns the mark from
 * this.
 */
@Internal
public final class UpdateStatus implements SourceEvent {
    private static final long serialVersionUID = 1L;

    public final boolean complete;
    public final Progress progress;
    public final int windows;

    /** In units, for a job that goes on from this one. */
    public final long windowWidth;

    /**
     * The requests for the report, without those for tokens. Includes those under way, failed,
     * repeated after a 401, or made as proof.
     */
    public final long requests;

    public final long rows;

    /** From 0 to 1. */
    public final double shareRead;

    /** Every field that a response held, declared or not. */
    public final FieldTree fields = new FieldTree();

    /** Empty until it is complete. Then each one of the plan, in its order. */
    public final List<PartitionResult> partitions;

    /** Empty until it is complete. */
    public final List<BadRow> badRows;

    public UpdateStatus(
            Update update, boolean complete, long requests, FieldTree fields, BadRows badRows) {
        this.partitions = complete ? update.partitionsRead() : List.of();
        this.badRows = complete ? badRows.toList() : List.of();
        this.complete = complete;
        this.progress = update.progress();
        this.windows = update.windowsRead();
        this.windowWidth = update.windowWidth();
        this.requests = requests;
        this.rows = update.rowsRead();
        this.shareRead = update.shareRead();
        this.fields.addAll(fields);
    }
}
