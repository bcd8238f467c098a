package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.source.ReportRow;
import io.github.flinkworkday.connector.source.UpdateEnd;

/** Counts what a sweep would delete. A changed Workday permission looks just like a mass delete. */
final class DeleteGuard {
    private static final int ALWAYS_ALLOWED = 10;

    private long stored;
    private long covered;
    private long missing;

    void count(KeyState key, UpdateEnd sweep) { if (key.existedBefore(sweep.update)) { stored++;
covered += sweep.covers(key.winner().cursor()) ? 1 : 0;
missing += key.isMissingFrom(sweep) ? 1 : 0;
        }
    }

    /** Returns how many keys are to be deleted, if that is few enough. */
    long check(String table, double maxShare) {
        boolean tooMany =
                missing > 0
                        && (missing == stored
                                || (missing > ALWAYS_ALLOWED && missing > maxShare * covered));
        if (tooMany && maxShare < 1) {
            throw Errors.of(
                    WorkdayException.Kind.DELETES,
                    "The report no longer shows %d of the %d rows of %s that it was checked for, so nothing was deleted. That is what it looks like when the integration user loses a permission, or the report's filter changes. If the rows are really gone, restore with 'deletes.max-share' = '1', and take that back once they are deleted.",
                    missing,
                    covered,
                    table);
        }
        return missing;
    }
}
