package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Tables;

import javax.annotation.Nullable;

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

    static RowWitness of(Session session, String rows) {
        String query =
                "SELECT CAST(max(%s) AS VARCHAR), count(%1$s) FROM %s"
                        .formatted(Tables.LOADED_AT, rows);
        return session.query(query, row -> new RowWitness(row.getString(1), row.getLong(2))).get(0);
    }

    RowWitness withoutCount() {
        return new RowWitness(newestRow, null);
    }

    boolean isTrueOf(Session session, String rows) {
        String stamped = "%s WHERE %s".formatted(rows, Tables.LOADED_AT);
        return (newestRow == null || session.exists(stamped + " >= " + literal(newestRow)))
                && (mostRows == null
                        || session.number("SELECT count(*) FROM " + stamped + " IS NOT NULL")
                                <= mostRows);
    }
}
