package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.types.logical.LogicalTypeFamily;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * Finds a person's rows. The values are sent as parameters, so that no statement in a log has them.
 */
final class PersonRows {
    private static final String COUNT = "SELECT count(*) FROM ";
    private static final String DELETE = "DELETE FROM ";
    private static final String PLAIN_NUMBER =
            "CASE WHEN %1$s LIKE '%%.%%' THEN rtrim(rtrim(%1$s, '0'), '.') ELSE %1$s END";

    private final Session session;
    private final Person person;

    PersonRows(Session session, Person person) {
        this.session = session;
        this.person = person;
    }

    long count(StoredTable table) {
        return run(COUNT, table);
    }

    long delete(StoredTable table) {
        session.alter(table.name()).allowChanges();
        return run(DELETE, table);
    }

    long countCopies(StoredTable copies) {
        return tellsPeopleApart(copies)
                ? count(copies)
                : session.number(COUNT + session.sql(copies.name()));
    }

    /** Of copies that don't say whose they are, any may be the person's. */
    long deleteCopies(StoredTable copies) {
        if (tellsPeopleApart(copies)) {
            return delete(copies);
        }
        session.alter(copies.name()).allowChanges();
        return session.execute(DELETE + session.sql(copies.name()));
    }

    private boolean tellsPeopleApart(StoredTable table) {
        return !person.columns.isEmpty()
                && person.columns.stream().map(table::column).allMatch(Optional::isPresent);
    }

    private long run(String verb, StoredTable table) {
        StringJoiner condition = new StringJoiner(" OR ").add("FALSE");
        List<String> parameters = new ArrayList<>();
        for (String name : person.columns) {
            Column column = table.requireColumn(name);
            String text = plainText(table, column);
            List<String> values = person.valuesFor(column.type());
            if (!values.isEmpty()) {
                condition.add(
                        text
                                + " IN ("
                                + String.join(", ", Collections.nCopies(values.size(), "?"))
                                + ")");
                parameters.addAll(values);
            }
        }
        String sql = verb + session.sql(table.name()) + " WHERE " + condition;
        return session.transaction(() -> execute(sql, parameters));
    }

    private long execute(String sql, List<String> parameters) {
        try (PreparedStatement statement = session.connection().prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setString(i + 1, parameters.get(i));
            }
            if (!statement.execute()) {
                return statement.getLargeUpdateCount();
            }
            try (ResultSet count = statement.getResultSet()) {
                return count.next() ? count.getLong(1) : 0;
            }
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    /** {@link Person#plainText} in SQL. */
    private static String plainText(StoredTable table, Column column) {
        String text = "CAST(" + quote(column.name()) + " AS text)";
        if (column.type().is(LogicalTypeFamily.EXACT_NUMERIC)) {
            return String.format(PLAIN_NUMBER, text);
        } else if (column.type().is(LogicalTypeFamily.CHARACTER_STRING)) {
            return text;
        }
        throw invalid(
                "Column '%s' of %s is %s. Name a column that holds a person's id as text or as an exact number.",
                column.name(), table.name(), column.type().copy(true));
    }
}
