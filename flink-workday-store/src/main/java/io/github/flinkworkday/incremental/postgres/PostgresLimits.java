package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.value.RowName;
import io.github.flinkworkday.incremental.value.Storable;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.types.logical.RowType;

import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** Says which row, column or name meets one of PostgreSQL's limits, which its own errors do not. */
final class PostgresLimits {
    private static final int MAX_NAME_BYTES = 63;
    private static final int MAX_COLUMNS = 1600;
    private static final int MAX_KEY_COLUMNS = 32;
    private static final Set<String> SYSTEM_COLUMNS =
            Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");
    private static final String LIMIT_EXCEEDED = "54000";
    private static final String NOT_IN_ENCODING = "22P05";

    /** What a value takes up in its row when the rest of it is stored apart. */
    private static final int POINTER_BYTES = 18;

    /** Far enough below the 2,704 bytes of an index entry to allow for its overhead. */
    private static final int LONG_KEY_BYTES = 2000;

    private PostgresLimits() {}

    static Optional<String> objectionTo(Session session, String name) {
        int bytes = name.getBytes(StandardCharsets.UTF_8).length;
        if (bytes > MAX_NAME_BYTES) {
            return Optional.of(
                    String.format(
                            Locale.ROOT,
                            "The name '%s' has %d bytes, and PostgreSQL would cut it to %d.",
                            name,
                            bytes,
                            MAX_NAME_BYTES));
        }
        return holds(session, name)
                ? Optional.empty()
                : Optional.of(
                        String.format(
                                "The name '%s' has a character that the database's encoding, %s, lacks.",
                                name, encoding(session)));
    }

    static boolean isSystemColumn(String name) {
        return SYSTEM_COLUMNS.contains(name);
    }

    /** {@code dropped} columns count too, for as long as their table lives. */
    static void checkWidth(long columns, long dropped) {
        if (columns + dropped > MAX_COLUMNS) {
            throw invalid(
                            "The table would need more than the %,d columns that PostgreSQL allows, with those that loads add%s.",
                            MAX_COLUMNS,
                            dropped == 0 ? "" : " and the " + dropped + " that it once had")
                    .withRemedy(Remedy.FEWER_COLUMNS);
        }
    }

    static void checkKey(TableName table, int columns) {
        if (columns > MAX_KEY_COLUMNS) {
            throw invalid(
                            "The key of %s has %d columns, and PostgreSQL allows an index %d.",
                            table, columns, MAX_KEY_COLUMNS)
                    .withRemedy(Remedy.SHORTER_KEY);
        }
    }

    static boolean isAboutARow(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches("22...|" + LIMIT_EXCEEDED);
    }

    /** The failure of a COPY of this one row. */
    static IncrementalLoadException explain(
            Session session, SQLException failure, RowName row, RowType type) {
        if (isTooWide(failure)) {
            return tooWide(row, failure);
        }
        String where = detail(failure).map(ServerErrorMessage::getWhere).orElse("");
        IncrementalLoadException problem =
                NOT_IN_ENCODING.equals(failure.getSQLState())
                        ? invalid(
                                        "A value has a character that the database's encoding, %s, lacks.",
                                        encoding(session))
                                .withRemedy(Remedy.USE_UTF8)
                        : Storable.unfit(
                                "PostgreSQL refuses a value: "
                                        + detail(failure)
                                                .map(ServerErrorMessage::getMessage)
                                                .orElse("")
                                        + ".");
        return type.getFieldNames().stream()
                .filter(column -> where.endsWith(" " + column))
                .max(Comparator.comparing(String::length))
                .map(column -> row.blame(column, problem))
                .orElseGet(() -> problem.after("Cannot store %s.", row));
    }

    /** The failure of a merge of these rows, which has been taken back. */
    static IncrementalLoadException explain(
            Session session,
            IncrementalLoadException failure,
            TableName rows,
            RowType type,
            List<String> key) {
        if (!(failure.getCause() instanceof SQLException)
                || !LIMIT_EXCEEDED.equals(((SQLException) failure.getCause()).getSQLState())) {
            return failure;
        }
        SQLException cause = (SQLException) failure.getCause();
        if (isTooWide(cause)) {
            // A value of up to 24 bytes stays whole.
            String size =
                    "CASE WHEN pg_column_size(%1$s) > 24 THEN "
                            + POINTER_BYTES
                            + " ELSE pg_column_size(%1$s) END";
            return largest(session, rows, type, key, type.getFieldNames(), size, 0)
                    .map(row -> tooWide(row, cause))
                    .orElse(failure);
        }
        return key.isEmpty()
                ? failure
                : largest(session, rows, type, key, key, "pg_column_size(%s)", LONG_KEY_BYTES)
                        .map(row -> tooLong(row, cause))
                        .orElse(failure);
    }

    private static IncrementalLoadException tooLong(RowName row, SQLException cause) {
        String problem =
                "Cannot store "
                        + row
                        + ". That key is too long for PostgreSQL's index, which takes about 2,700 bytes.";
        return new IncrementalLoadException(Kind.INVALID, problem, cause)
                .withRemedy(Remedy.SHORTER_KEY);
    }

    private static Optional<RowName> largest(
            Session session,
            TableName rows,
            RowType type,
            List<String> key,
            List<String> measured,
            String size,
            int atLeast) {
        List<String> naming = RowName.columnsOf(type, key);
        String shown =
                naming.stream()
                        .map(name -> ", " + RowReader.asText("c" + type.getFieldIndex(name)))
                        .collect(joining());
        String sizes =
                measured.stream()
                        .map(name -> String.format(size, quote(name)))
                        .collect(joining(", "));
        String aliases =
                IntStream.range(0, type.getFieldCount())
                        .mapToObj(i -> "c" + i)
                        .collect(joining(", "));
        String query =
                String.format(
                        "SELECT size%s FROM (SELECT *, (SELECT sum(n) FROM unnest(ARRAY[%s]) AS n) FROM %s) AS sized (%s, size) WHERE size > %s ORDER BY size DESC LIMIT 1",
                        shown, sizes, session.sql(rows), aliases, atLeast);
        return session.texts(query).stream()
                .findFirst()
                .map(row -> new RowName(naming, !key.isEmpty(), row.subList(1, row.size())));
    }

    /** By the server's routine, since its messages come in many languages. */
    private static boolean isTooWide(SQLException failure) {
        return detail(failure)
                .map(ServerErrorMessage::getRoutine)
                .filter("RelationGetBufferForTuple"::equals)
                .isPresent();
    }

    private static IncrementalLoadException tooWide(RowName row, SQLException cause) {
        return new IncrementalLoadException(
                        Kind.INVALID,
                        String.format(
                                "Cannot store %s. It is too wide for PostgreSQL, which allows a row 8,160 bytes, of which even a long text takes 18.",
                                row),
                        cause)
                .withRemedy(Remedy.FEWER_COLUMNS);
    }

    private static Optional<ServerErrorMessage> detail(SQLException failure) {
        return failure instanceof PSQLException
                ? Optional.ofNullable(((PSQLException) failure).getServerErrorMessage())
                : Optional.empty();
    }

    /** Whether the database's encoding has every character of a text. */
    static boolean holds(Session session, String text) {
        if (encoding(session).equals("UTF8") || text.chars().allMatch(c -> c < 128)) {
            return true;
        }
        try {
            return session.attempt(() -> session.exists("(SELECT " + literal(text) + ") AS probe"));
        } catch (IncrementalLoadException e) {
            if (e.getRemedy() != Remedy.USE_UTF8) {
                throw e;
            }
            return false;
        }
    }

    private static String encoding(Session session) {
        try {
            return String.valueOf(
                    session.connection()
                            .unwrap(PGConnection.class)
                            .getParameterStatus("server_encoding"));
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    /** By the limit of a server that was built as usual, and whose encoding is UTF-8. */
    static boolean takesColumnName(String name) {
        return name.getBytes(StandardCharsets.UTF_8).length <= MAX_NAME_BYTES
                && !isSystemColumn(name);
    }
}
