package io.github.flinkworkday.connector.driver;

import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.response.BadRows;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.IgnoredPrompts;
import io.github.flinkworkday.connector.update.PartitionResult;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.function.Predicate;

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

    /** Every field that a response held, declared or not, as text. */
    public final RowType fields;

    /**
     * Empty until it is complete. Then the least and the greatest cursor value, as far as rows had
     * any.
     */
    public final List<Point> bounds;

    /** Empty until it is complete. Then each one of the plan, in its order. */
    public final List<PartitionResult> partitions;

    /** Empty until it is complete. */
    public final List<BadRow> badRows;

    UpdateStatus(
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
        this.fields = fields.asTextRow();
        this.bounds = complete ? update.boundsRead() : List.of();
    }

    /** Whether two values of an axis gave different rows in these reads. */
    public static boolean showHeeded(List<UpdateStatus> reads, Shape shape, Axis axis) {
        return evidenceIn(reads, shape).isHeeded(axis);
    }

    /** See {@link IgnoredPrompts#requireHeeded}. */
    public static void requireHeeded(
            List<UpdateStatus> reads, Shape shape, Predicate<Axis> judged) {
        evidenceIn(reads, shape).requireHeeded(judged);
    }

    private static IgnoredPrompts evidenceIn(List<UpdateStatus> reads, Shape shape) {
        IgnoredPrompts evidence = new IgnoredPrompts(shape);
        reads.stream().flatMap(read -> read.partitions.stream()).forEach(evidence::observe);
        return evidence;
    }
}
