package io.github.flinkworkday.connector.source.split;

import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.update.WindowRequest;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceSplit;

/** One attempt at one window. */
@Internal
public final class WindowSplit implements SourceSplit {
    /**
     * Makes the split's id. Ids are reused, because Flink keeps a metric group for each that it has
     * ever seen; the ticket is unique.
     */
    public final int slot;

    public final long ticket;
    public final long update;
    public final WindowRequest request;

    /** Of the secret that earlier rows were hashed with, or empty if there were none. */
    public final String secretFingerprint;

    public final SchemaCheck.Evidence evidence;

    public WindowSplit(
            int slot,
            long ticket,
            long update,
            WindowRequest request,
            String secretFingerprint,
            SchemaCheck.Evidence evidence) {
        this.evidence = evidence;
        this.secretFingerprint = secretFingerprint;
        this.slot = slot;
        this.ticket = ticket;
        this.update = update;
        this.request = request;
    }

    @Override
    public String splitId() {
        return "request-" + slot;
    }

    /**
     * Shows no prompts, whose values may be personal, other than those of the window and its
     * partition.
     */
    @Override
    public String toString() {
        return request.label + " (update " + update + ")";
    }
}
