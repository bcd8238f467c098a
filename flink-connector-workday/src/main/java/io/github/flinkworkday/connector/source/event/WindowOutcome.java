package io.github.flinkworkday.connector.source.event;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.update.WindowResult;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

import javax.annotation.Nullable;

import java.util.List;

/** A reader's report on a split, sent after the last of its rows. */
@Internal
public final class WindowOutcome implements SourceEvent {
    private static final long serialVersionUID = 1L;

    public final long ticket;

    /**
     * The requests made: mostly one, none if signing in failed, and more if the reader itself had
     * to ask again.
     */
    public final int requests;

    @Nullable public final WindowResult result;
    public final FieldTree fields;
    public final List<BadRow> badRows;
    public final String secretFingerprint;

    /** A {@link RequestFailure} or a {@link WorkdayException}, if there is no result. */
    @Nullable public final Exception failure;

    private WindowOutcome(
            long ticket,
            int requests,
            @Nullable WindowResult result,
            FieldTree fields,
            List<BadRow> badRows,
            String secretFingerprint,
            @Nullable Exception failure) {
        this.ticket = ticket;
        this.requests = requests;
        this.result = result;
        this.fields = fields;
        this.badRows = badRows;
        this.secretFingerprint = secretFingerprint;
        this.failure = failure;
    }

    public static WindowOutcome read(
            WindowSplit split,
            int requests,
            WindowResult result,
            FieldTree fields,
            List<BadRow> badRows,
            String secretFingerprint) {
        return new WindowOutcome(
                split.ticket, requests, result, fields, badRows, secretFingerprint, null);
    }

    public static WindowOutcome failed(WindowSplit split, int requests, Exception failure) {
        return new WindowOutcome(
                split.ticket, requests, null, new FieldTree(), List.of(), "", failure);
    }
}
