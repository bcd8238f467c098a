package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.math.BigInteger;
import java.util.List;

/**
 * The number of some rows and the sum of their hashes, so that rows can be added and taken away.
 */
@Internal
public final class Fingerprint {
    final long rows;
    private final BigInteger sum;

    Fingerprint(String rows, @Nullable String sum) {
        this(Long.parseLong(rows), sum == null ? BigInteger.ZERO : new BigInteger(sum));
    }

    private Fingerprint(long rows, BigInteger sum) {
        this.rows = rows;
        this.sum = sum;
    }

    /** Of the values in these columns, in the rows that follow FROM. */
    public static Fingerprint of(Session session, String from, List<Column> columns) {
        List<String> row =
                session.texts(
                                String.format(
                                        "SELECT count(*), sum(%s) FROM %s",
                                        hashOf(session, columns), from))
                        .get(0);
        return new Fingerprint(row.get(0), row.get(1));
    }

    public Fingerprint plus(Fingerprint more) {
        return new Fingerprint(rows + more.rows, sum.add(more.sum));
    }

    static String hashOf(Session session, List<Column> columns) {
        return columns.isEmpty() ? "0" : session.dialect().hashOf(columns);
    }

    Fingerprint replacing(Fingerprint gone, Fingerprint come) {
        return new Fingerprint(rows - gone.rows + come.rows, sum.subtract(gone.sum).add(come.sum));
    }

    /** As it is kept among a table's properties. */
    @Override
    public String toString() {
        return rows + ":" + sum;
    }
}
