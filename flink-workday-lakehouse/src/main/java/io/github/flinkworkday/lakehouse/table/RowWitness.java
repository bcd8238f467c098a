package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.mirror.Mirror;

import javax.annotation.Nullable;

import java.util.List;

import static io.github.flinkworkday.incremental.sql.Sql.literal;

/**
 * What tells the rows that a commit left from those of any earlier version, once the table's
 * history is gone: an earlier version lacks the newest row, or has rows that were removed since.
 *
 * @param newestRow the greatest {@code _loaded_at}
 * @param mostRows how many rows have a {@code _loaded_at}; null if the newest row tells enough
 */
record RowWitness(@Nullable String newestRow, @Nullable Long mostRows) {
    static final RowWitness NONE = new RowWitness(null, null);

    static RowWitness of(Mirror mirror, String rows) {
        String query =
                "SELECT CAST(max(%s) AS VARCHAR), count(%1$s) FROM %s"
                        .formatted(Bookkeeping.LOADED_AT, rows);
        List<String> row = mirror.texts(query).get(0);
        return new RowWitness(row.get(0), Long.valueOf(row.get(1)));
    }

    RowWitness withoutCount() {
        return new RowWitness(newestRow, null);
    }

    boolean isTrueOf(Mirror mirror, String rows) {
        String count = "SELECT count(*) FROM %s WHERE %s".formatted(rows, Bookkeeping.LOADED_AT);
        return (newestRow == null || mirror.number(count + " >= " + literal(newestRow)) > 0)
                && (mostRows == null || mirror.number(count + " IS NOT NULL") <= mostRows);
    }
}
