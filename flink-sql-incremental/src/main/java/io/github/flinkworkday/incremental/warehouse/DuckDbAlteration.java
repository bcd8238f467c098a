package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;

/**
 * Loaded tables get no index on DuckDB: one would slow bulk writes and block changes of type, and
 * DuckDB skips blocks by their least and greatest values anyway. A person may have made some.
 */
final class DuckDbAlteration extends Alteration {
    /** Up to the first bracket that is not within a name. */
    private static final Pattern HEAD = Pattern.compile("CREATE TABLE (?:\"[^\"]*+\"|[^\"(])++");

    private final DuckDbDialect dialect;
    private boolean unhindered;

    DuckDbAlteration(Session session, TableName table, DuckDbDialect dialect) {
        super(session, table);
        this.dialect = dialect;
    }

    @Override
    public void convert(Column column, LogicalType type, @Nullable String kept) {
        String nativeType = dialect.nativeType(column.name(), type);
        String value = quote(column.name());
        if (!nativeType.equals(column.nativeType())) {
            setType(
                    column,
                    nativeType,
                    kept == null
                            ? "NULL"
                            : column.isNested()
                                    ? dialect.convert(value, column.type(), type)
                                    : Widening.holds(type, column.type())
                                            ? value
                                            : castOrFail(value, nativeType));
        }
    }

    @Override
    public void enforceKey(List<String> key) {}

    @Override
    public void dropPrimaryKey() {
        if (!session.query(dialect.primaryKeyQuery(table), row -> true).isEmpty()) {
            throw invalid(
                    "%s has a primary key constraint, which DuckDB cannot drop, so it can neither take another key nor keep a history. Load a new table.",
                    table);
        }
    }

    @Override
    public void index(List<Column> columns) {}

    @Override
    public void indexForRanges(Column column) {}

    @Override
    public void allowChanges() {}

    /** Only a new table is rid of an index or a constraint within a transaction. */
    @Override
    public void unhindered(Runnable changes) {
        List<String> indexes =
                texts("SELECT sql FROM duckdb_indexes() WHERE " + dialect.isTable(table));
        List<String> constraints =
                texts(
                        "SELECT constraint_text FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL' AND "
                                + dialect.isTable(table));
        List<String> defaults = List.of();
        if (!indexes.isEmpty() || !constraints.isEmpty()) {
            defaults =
                    session.query(
                            "SELECT column_name, column_default FROM duckdb_columns() WHERE column_default IS NOT NULL AND "
                                    + dialect.isTable(table),
                            row ->
                                    String.format(
                                            "ALTER TABLE %s ALTER COLUMN %s SET DEFAULT %s",
                                            session.sql(table),
                                            quote(row.getString(1)),
                                            row.getString(2)));
            beforeAltering();
            String copy = session.sql(table.standIn());
            session.execute("CREATE TABLE " + copy + " AS SELECT * FROM " + session.sql(table));
            session.execute("DROP TABLE " + session.sql(table));
            session.execute("ALTER TABLE " + copy + " RENAME TO " + quote(table.name()));
            constraints.forEach(this::warnOfLoss);
        }
        unhindered = true;
        changes.run();
        restore(defaults);
        restore(indexes);
    }

    @Override
    public void copyOriginal() {
        String definition =
                texts("SELECT sql FROM duckdb_tables() WHERE " + dialect.isTable(table.original()))
                        .get(0);
        session.execute(
                HEAD.matcher(definition)
                        .replaceFirst(
                                Matcher.quoteReplacement("CREATE TABLE " + session.sql(table))));
    }

    @Override
    public void lockOutReaders() {}

    /** Our own tables have no defaults. With a person's, the change must leave the WAL at once. */
    @Override
    void beforeAltering() {
        if (!table.isStandIn()
                && session.exists(
                        "duckdb_columns() WHERE column_default IS NOT NULL AND "
                                + dialect.isTable(table))) {
            dialect.checkpointAfterTransaction();
        }
    }

    @Override
    void checkRoomForAColumn() {}

    @Override
    List<String> dependents(String column, List<String> exceptViews) {
        return unhindered
                ? List.of()
                : texts(
                        "SELECT 'index ' || index_name FROM duckdb_indexes() WHERE "
                                + dialect.isTable(table.original())
                                + " ORDER BY 1");
    }

    @Override
    String castOrFail(String value, String nativeType) {
        return "TRY_CAST(" + value + " AS " + nativeType + ")";
    }

    private List<String> texts(String query) {
        return session.query(query, row -> row.getString(1));
    }
}
