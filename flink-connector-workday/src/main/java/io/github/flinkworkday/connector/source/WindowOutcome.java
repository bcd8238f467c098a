package io.github.flinkworkday.connector.source;

import io.github.flinkworkday.connector.cursor.WindowResult;
import io.github.flinkworkday.connector.format.FieldTree;

import org.apache.flink.api.connector.source.SourceEvent;

import javax.annotation.Nullable;

/** A reader's report on a split, sent after the last of its rows. */
final class WindowOutcome implements SourceEvent {
    private static final long serialVersionUID = 1L;

    final long ticket;
    @Nullable final WindowResult result;
    final FieldTree fields;
    final String secretFingerprint;

    /** A {@link RequestFailure} or a {@link WorkdayException}, if there is no result. */
    @Nullable final Exception failure;

    private WindowOutcome(
            long ticket,
            @Nullable WindowResult result,
            FieldTree fields,
            String secretFingerprint,
            @Nullable Exception failure) {
        this.ticket = ticket;
        this.result = result;
        this.fields = fields;
        this.secretFingerprint = secretFingerprint;
        this.failure = failure;
    }

    static WindowOutcome read(
            WindowSplit split, WindowResult result, FieldTree fields, String secretFingerprint) {
        return new WindowOutcome(split.ticket, result, fields, secretFingerprint, null);
    }

    static WindowOutcome failed(WindowSplit split, Exception failure) {
        return new WindowOutcome(split.ticket, null, new FieldTree(), "", failure);
    }
}
