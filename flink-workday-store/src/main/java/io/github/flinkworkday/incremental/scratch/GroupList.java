package io.github.flinkworkday.incremental.scratch;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/**
 * A table whose rows name groups by their values in some columns, and the conditions for being in
 * one of them. NULL is a value like any other.
 */
@Internal
public final class GroupList {
    private final Session session;
    private final TableName list;
    private final List<String> columns;

    /**
     * Each combination of NULL columns that occurs. Each gets a join of its own, which can use an
     * index.
     */
    private final List<List<String>> nullPatterns;

    public GroupList(Session session, TableName list, List<String> columns) {
        this.session = session;
        this.list = list;
        this.columns = columns;
        String tests =
                columns.stream().map(column -> quote(column) + " IS NULL").collect(joining(", "));
        this.nullPatterns =
                session.query(
                        String.format("SELECT DISTINCT %s FROM %s", tests, session.sql(list)),
                        row -> {
                            List<String> nulls = new ArrayList<>();
                            for (int i = 0; i < columns.size(); i++) {
                                if (row.getBoolean(i + 1)) {
                                    nulls.add(columns.get(i));
                                }
                            }
                            return nulls;
                        });
    }

    public boolean isEmpty() {
        return nullPatterns.isEmpty();
    }

    public boolean hasNullIn(String column) {
        return nullPatterns.stream().anyMatch(nulls -> nulls.contains(column));
    }

    /** Whether the row {@code t}, which has such columns, is in one of the groups. */
    public String includes(Function<String, Column> columnOfT) {
        return isEmpty() ? "FALSE" : matches(columnOfT).collect(joining(" OR ", "(", ")"));
    }

    /** The opposite, in the form that PostgreSQL runs as an anti-join. */
    public String excludes(Function<String, Column> columnOfT) {
        return isEmpty() ? "TRUE" : matches(columnOfT).collect(joining(" AND NOT ", "(NOT ", ")"));
    }

    private Stream<String> matches(Function<String, Column> columnOfT) {
        return nullPatterns.stream().map(nulls -> match(columnOfT, nulls));
    }

    private String match(Function<String, Column> columnOfT, List<String> nulls) {
        String sameGroup =
                columns.stream()
                        .map(name -> same(name, columnOfT.apply(name), nulls.contains(name)))
                        .collect(joining(" AND "));
        return String.format("EXISTS (SELECT 1 FROM %s g WHERE %s)", session.sql(list), sameGroup);
    }

    private String same(String name, Column column, boolean isNull) {
        String listed = "g." + quote(name);
        String stored = "t." + quote(column.name());
        if (isNull) {
            return String.format("%s IS NULL AND %s IS NULL", listed, stored);
        }
        String value = column.isOpaque() ? RowReader.asText(stored) : stored;
        String exact = session.dialect().ordered(value, column.type());
        // The column's own collation may call more values equal, but only it has an index.
        String equal = listed + " = " + value;
        return exact.equals(value) ? equal : String.format("%s AND %s = %s", equal, listed, exact);
    }
}
