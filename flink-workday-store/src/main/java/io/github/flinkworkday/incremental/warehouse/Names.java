package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Which names a person's schemas, tables and columns can have. */
@Internal
public final class Names {
    /** Ends the name of the view that shows what a table's next load would take. */
    public static final String SOURCE_SUFFIX = "_increment_source";

    /** Starts the names of the tables that pipelines keep for themselves. */
    private static final String PIPELINE_PREFIX = "_workday_";

    private final Session session;
    private final Dialect dialect;
    private final Tables tables;

    Names(Session session) {
        this.session = session;
        this.dialect = session.dialect();
        this.tables = session.tables();
    }

    /** Whether this library keeps the table for itself, and shows it to no one. */
    public boolean isOwn(String table) {
        return dialect.fold(table).startsWith(TableName.OWN_PREFIX);
    }

    /** The table whose name, with this suffix, the warehouse takes for the given one. */
    public Optional<TableName> withoutSuffix(TableName table, String suffix) {
        String name = table.name();
        return dialect.fold(name).endsWith(suffix)
                ? Optional.of(table.sibling(name.substring(0, name.length() - suffix.length())))
                : Optional.empty();
    }

    /** Refuses a name that a person's table cannot have. */
    public void checkTable(TableName table) {
        checkSchema(table.schema());
        checkFree(table);
        if (isOwn(table.name())) {
            throw kept(table, "start with " + TableName.OWN_PREFIX);
        }
        boolean prefixed = dialect.fold(table.name()).startsWith(PIPELINE_PREFIX);
        // Release 0.1.0 allowed these, and the tables that it made keep their names.
        if ((prefixed || withoutSuffix(table, SOURCE_SUFFIX).isPresent())
                && tables.record(table).isEmpty()) {
            throw kept(
                    table,
                    prefixed ? "start with " + PIPELINE_PREFIX : "end with " + SOURCE_SUFFIX);
        }
        Optional<TableName> owner =
                withoutSuffix(table, TableName.LOG_SUFFIX)
                        .filter(
                                other ->
                                        tables.ownsLog(other)
                                                || (tables.record(other).has(Flag.LOGGED)
                                                        && !tables.exists(table)));
        if (owner.isPresent()) {
            throw invalid("%s is the increment log of %s.", table, owner.get())
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    /** Refuses a table whose increment log cannot have its name. */
    public void checkLog(TableName table) {
        TableName log = table.log();
        checkFree(log);
        if ((tables.exists(log) || tables.record(log).isExternal()) && !tables.ownsLog(table)) {
            throw invalid(
                            "%s needs the name %s for its increment log, and another table has it.",
                            table, log)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    void checkSchema(String schema) {
        check(schema, Remedy.RENAME_SCHEMA);
        if (dialect.isSystemSchema(dialect.fold(schema))) {
            throw invalid("The warehouse keeps the schema name '%s' for itself.", schema)
                    .withRemedy(Remedy.RENAME_SCHEMA);
        }
    }

    /**
     * Refuses columns, and fields within them, that the warehouse would refuse, rename or confuse.
     */
    void checkColumns(RowType columns) {
        dialect.checkWidth(columns.getFieldCount());
        for (String column : columns.getFieldNames()) {
            try {
                check(column, Remedy.RENAME_COLUMN);
            } catch (IncrementalLoadException e) {
                throw e.withColumn(column);
            }
            if (dialect.isSystemColumn(dialect.fold(column))) {
                throw unfit(column, "The warehouse keeps the column name '%s' for itself.", column);
            }
        }
        checkFields("", columns);
    }

    private void checkFields(String prefix, LogicalType type) {
        if (!(type instanceof RowType)) {
            type.getChildren().forEach(child -> checkFields(prefix, child));
            return;
        }
        Map<String, String> seen = new HashMap<>();
        for (RowType.RowField field : ((RowType) type).getFields()) {
            String path = prefix + field.getName();
            String twin = seen.put(dialect.fold(field.getName()), path);
            if (twin != null) {
                throw unfit(
                        path,
                        "The warehouse cannot tell the columns '%s' and '%s' apart.",
                        twin,
                        path);
            } else if (!Sql.canCarry(field.getName()) || !dialect.holds(session, field.getName())) {
                throw unfit(
                        path,
                        "The name '%s' has a character that the warehouse cannot hold.",
                        Values.printable(path));
            }
            checkFields(path + ".", field.getType());
        }
    }

    private static IncrementalLoadException unfit(
            String column, String problem, Object... arguments) {
        return invalid(problem, arguments).withRemedy(Remedy.RENAME_COLUMN).withColumn(column);
    }

    private void checkFree(TableName table) {
        check(table.name(), Remedy.RENAME_TABLE);
        if (dialect.isTakenOtherwise(session, table)) {
            throw invalid("The name %s belongs to an index, a sequence or a type.", table)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    private void check(String name, Remedy remedy) {
        Optional<String> objection =
                name.isEmpty() || !Sql.canCarry(name)
                        ? Optional.of(
                                String.format(
                                        "The name '%s' is empty, or has a NUL or half a character.",
                                        Values.printable(name)))
                        : dialect.objectionTo(session, name);
        if (objection.isPresent()) {
            throw invalid("%s", objection.get()).withRemedy(remedy);
        }
    }

    private static IncrementalLoadException kept(TableName table, String names) {
        return invalid(
                        "Names that %s are kept for the warehouse's own tables, so %s cannot have one.",
                        names, table)
                .withRemedy(Remedy.RENAME_TABLE);
    }
}
