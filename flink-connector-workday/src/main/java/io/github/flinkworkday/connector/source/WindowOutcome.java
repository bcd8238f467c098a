package io.github.flinkworkday.connector.source;

import io.github.flinkworkday.connector.cursor.WindowResult;
import io.github.flinkworkday.connector.format.FieldTree;

import org.apache.flink.api.connector.source.SourceEvent;

import javax.annotation.Nullable;

import java.util.List;

/** A reader's report on a split, sent after the last of its rows. */
final class WindowOutcome implements SourceEvent {
    private static final long serialVersionUID = 1L;

    final long ticket;

    /**
     * The requests made: mostly one, none if signing in failed, and more if the reader itself had
     * to ask again.
     */
    final int requests;

    @Nullable final WindowResult result;
    final FieldTree fields;
    final List<BadRow> badRows;
    final String secretFingerprint;

    /** A {@link RequestFailure} or a {@link WorkdayException}, if there is no result. */
    @Nullable final Exception failure;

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

    static WindowOutcome read(
            WindowSplit split,
            int requests,
            WindowResult result,
            FieldTree fields,
            List<BadRow> badRows,
            String secretFingerprint) {
        return new WindowOutcome(
                split.ticket, requests, result, fields, badRows, secretFingerprint, null);
    }

    static WindowOutcome failed(WindowSplit split, int requests, Exception failure) {
        return new WindowOutcome(
                split.ticket, requests, null, new FieldTree(), List.of(), "", failure);
    }
}
