package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.UpdateSequence;

import org.apache.flink.annotation.Internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.util.Locale;

/** The cursor, and the report and key that it belongs to. */
@Internal
public final class EnumeratorState {
    private static final Logger LOG = LoggerFactory.getLogger(EnumeratorState.class);

    final String identity;
    final String stateIdentity;
    final CursorState cursor;

    /** Of the secret that rows have been hashed with, or empty. */
    final String secretFingerprint;

    /** Why the stored bytes could not be read, which {@link RefusingEnumerator} must report. */
    @Nullable private final String flaw;

    EnumeratorState(
            String identity, String stateIdentity, CursorState cursor, String secretFingerprint) {
        this(identity, stateIdentity, cursor, secretFingerprint, null);
    }

    public static EnumeratorState of(
            ReportTable table, CursorState cursor, String secretFingerprint) {
        return new EnumeratorState(
                table.reportIdentity(), table.stateIdentity(), cursor, secretFingerprint);
    }

    static EnumeratorState unreadable(String flaw) {
        return new EnumeratorState("", "", CursorState.FRESH, "", flaw);
    }

    private EnumeratorState(
            String identity,
            String stateIdentity,
            CursorState cursor,
            String secretFingerprint,
            @Nullable String flaw) {
        this.identity = identity;
        this.stateIdentity = stateIdentity;
        this.cursor = cursor;
        this.secretFingerprint = secretFingerprint;
        this.flaw = flaw;
    }

    /** The cursor to go on from, if the table of today can take it over. */
    CursorState resumeFor(ReportTable table, String name) {
        if (flaw != null) {
            throw Errors.settings("Cannot restore %s. %s", name, flaw);
        }
        if (!stateIdentity.equals(table.stateIdentity())) {
            throw Errors.settings(
                    "The state of %s was written with %s, but the table now has %s. Change it back, or empty the sink and start without state.%s",
                    name,
                    stateIdentity,
                    table.stateIdentity(),
                    !table.shape.isIncremental() || cursor.progress.mark == null
                            ? ""
                            : String.format(
                                    Locale.ROOT,
                                    " To keep the sink's rows as they are, never to be deleted, start without state from 'cursor.initial-offset' = '%s'.",
                                    cursor.progress.mark));
        }
        boolean rewinds = UpdateSequence.rewinds(table.schedule, cursor);
        if (rewinds) {
            LOG.info(
                    "{}: 'cursor.rewind-to' moves the mark from {} to {}.",
                    name,
                    cursor.progress.mark,
                    table.schedule.rewindTo);
        } else if (table.schedule.rewindTo != null && !cursor.isRestored()) {
            LOG.info("{}: 'cursor.rewind-to' does nothing, as there is no state to rewind.", name);
        } else if (table.schedule.rewindTo != null) {
            LOG.info(
                    "{}: 'cursor.rewind-to' {} was applied before, so the mark stays {}.",
                    name,
                    cursor.rewoundTo,
                    cursor.progress.mark);
        }
        if (identity.equals(table.reportIdentity())) {
            return cursor;
        }
        if (table.deletes() && table.maxDeleteShare < 1 && table.dropsSplitValueOf(identity)) {
            throw Errors.settings(
                    "A value has left 'split.values' of %s, so its rows would be deleted although Workday may still have them. The state belongs to %s. Put the value back, or restore with 'deletes.max-share' = '1', and take that back once they are deleted.",
                    name, identity);
        }
        if (!rewinds && (table.shape.isIncremental() || cursor.unfinished != null)) {
            throw Errors.settings(
                    "The state of %s belongs to %s, but the table now reads %s. Change it back, or empty the sink and start without state.%s",
                    name,
                    identity,
                    table.reportIdentity(),
                    !table.shape.isIncremental()
                            ? ""
                            : String.format(
                                    Locale.ROOT,
                                    " To keep the state, set a new 'cursor.rewind-to' to the date from which to read the new one (the mark is %s); a sweep then deletes the rows that it lacks.",
                                    cursor.progress.mark));
        }
        Progress unproved = new Progress(cursor.progress.mark, cursor.progress.firstStart, false);
        return new CursorState(
                unproved,
                cursor.updates,
                cursor.sweeps,
                cursor.rewoundTo,
                cursor.finished && !rewinds,
                null);
    }
}
