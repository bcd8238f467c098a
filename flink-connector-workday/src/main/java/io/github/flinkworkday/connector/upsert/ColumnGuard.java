package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.FilledFields;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Counts the values that an update would take from each column. A field that the user may no longer
 * see looks just like one that was emptied in every row.
 */
final class ColumnGuard {
    private final FilledFields fields;
    private final long[] lost;
    private final long[] kept;
    private final BitSet inUpdate = new BitSet();

    ColumnGuard(FilledFields fields) {
        this.fields = fields;
        this.lost = new long[fields.count()];
        this.kept = new long[fields.count()];
    }

    void countLost(BitSet emptied) {
        emptied.stream().forEach(field -> lost[field]++);
    }

    /** A single value may always be cleared, whatever the other rows have. */
    boolean mayRefuse() {
        return Arrays.stream(lost).anyMatch(values -> values > 1);
    }

    /** Takes the fields with a value in a row that the update read, and whose key was stored. */
    void countReadAgain(BitSet filled) {
        filled.stream().forEach(field -> kept[field]++);
        inUpdate.or(filled);
    }

    void countNew(BitSet filled) {
        inUpdate.or(filled);
    }

    void check(String table, double maxShare) {
        for (int field = 0; field < lost.length; field++) {
            long had = lost[field] + kept[field];
            if (DeleteGuard.exceeds(lost[field], had, maxShare)
                    || (lost[field] > 1 && !inUpdate.get(field))) {
                throw Errors.of(
                                WorkdayException.Kind.DELETES,
                                "The report no longer shows %s in %d of the %d rows of %s that had a value there and were read again, so none was emptied. That is what it looks like when the integration user loses the permission for a field. Once that is mended, restore the job, if it has a cursor with a new 'cursor.rewind-to'. If the values are really gone, restore with 'deletes.max-share' = '1', and take that back after one update.",
                                fields.path(field),
                                lost[field],
                                had,
                                table)
                        .inColumn(fields.path(field));
            }
        }
    }
}
