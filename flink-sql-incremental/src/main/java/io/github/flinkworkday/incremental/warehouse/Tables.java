package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.literal;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static io.github.flinkworkday.incremental.warehouse.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** Finds, creates and drops the schemas and tables of a warehouse, with their records. */
@Internal
public final class Tables {
    public static final String LOADED_AT = "_loaded_at";
    public static final String DELETED_AT = "_deleted_at";
    public static final String START_AT = "__START_AT";
    public static final String END_AT = "__END_AT";

    /** The type of those four columns. */
    public static final LogicalType LOAD_TIME = new LocalZonedTimestampType(6);

    public static final String LOG_SUFFIX = "_inc";

    /** Starts the names of this library's own tables. */
    public static final String OWN_PREFIX = "_incremental_";

    /** Goes with the table, and so tells it from one that someone has created in its place. */
    private static final String LOADED_AT_COMMENT = "When a load last changed this row.";

    private final Session session;
    private final Dialect dialect;
    private final RecordStore records;

    Tables(Session session) {
        this.session = session;
        this.dialect = session.dialect();
        this.records = new RecordStore(session);
    }

    public static RowType rowType(List<Column> columns) {
        return new RowType(
                false,
                columns.stream()
                        .map(column -> new RowType.RowField(column.name(), column.type()))
                        .collect(Collectors.toList()));
    }

    /** The columns that a table of this type would have. */
    public List<Column> columns(RowType type) {
        return type.getFields().stream()
                .map(
                        field ->
                                new Column(
                                        field.getName(),
                                        field.getType(),
                                        dialect.nativeType(field.getName(), field.getType()),
                                        false))
                .collect(Collectors.toList());
    }

    public List<String> schemas() {
        return session.query(dialect.schemasQuery(), row -> row.getString(1));
    }

    public boolean schemaExists(String schema) {
        return schemas().stream().map(dialect::fold).anyMatch(dialect.fold(schema)::equals);
    }

    public void createSchemaIfMissing(String schema) {
        dialect.checkName(schema);
        if (!schemaExists(schema)) {
            session.inTransaction(
                    () -> {
                        dialect.lockUntilCommit(session, schema);
                        session.execute("CREATE SCHEMA IF NOT EXISTS " + dialect.schema(schema));
                    });
        }
    }

    /**
     * Without {@code cascade}, the warehouse refuses if the schema holds anything of a person's.
     */
    public void dropSchema(String schema, boolean cascade) {
        records.names(schema).forEach(session::lock);
        ScratchTable.dropAbandoned(session, schema);
        session.inTransaction(
                () -> {
                    records.names(schema).forEach(this::forget);
                    records.dropIfPresent(schema);
                    session.execute(
                            "DROP SCHEMA " + dialect.schema(schema) + (cascade ? " CASCADE" : ""));
                });
    }

    /** The tables and views of a schema, without this library's own; true for a view. */
    public Map<String, Boolean> list(String schema) {
        Map<String, Boolean> found = physical(schema, null);
        found.keySet().removeIf(name -> name.startsWith(OWN_PREFIX));
        return found;
    }

    /** The tables of a schema whose records are damaged, or of a newer format. */
    public List<TableName> withUnreadableRecords(String schema) {
        List<TableName> names = new ArrayList<>(records.names(schema));
        names.removeAll(records.readable(schema).keySet());
        return names;
    }

    /** The readable records of a schema whose tables still exist. */
    public Map<TableName, TableRecord> records(String schema) {
        Map<TableName, TableRecord> found = records.readable(schema);
        found.entrySet()
                .removeIf(
                        entry ->
                                !entry.getValue().isExternal()
                                        && record(entry.getKey()).entries().isEmpty());
        return found;
    }

    /** The table's record; empty if it has none, or if the table was dropped behind our back. */
    public TableRecord record(TableName name) {
        TableRecord stored = records.read(name);
        return stored.isExternal() || stored.entries().isEmpty()
                ? stored
                : find(name, stored).map(StoredTable::record).orElse(TableRecord.EMPTY);
    }

    public void save(TableName name, TableRecord record) {
        records.write(name, record);
    }

    /** Creates the schema and its bookkeeping, so that a long transaction need not. */
    public void prepare(String schema) {
        createSchemaIfMissing(schema);
        records.createIfMissing(schema);
    }

    public boolean exists(TableName name) {
        return !physical(name.schema(), name.name()).isEmpty();
    }

    /** The table or view of this name that the warehouse itself has. */
    public Optional<StoredTable> find(TableName name) {
        return find(name, records.read(name));
    }

    public StoredTable require(TableName name) {
        return find(name).orElseThrow(() -> invalid("The warehouse has no table %s.", name));
    }

    /** As {@link #find}, with the given record in place of the stored one. */
    public Optional<StoredTable> find(TableName name, TableRecord record) {
        return physical(name.schema(), name.name()).entrySet().stream()
                .findFirst()
                .map(found -> describe(name.sibling(found.getKey()), found.getValue(), record));
    }

    private StoredTable describe(TableName name, boolean view, TableRecord stored) {
        Map<String, Boolean> commented = new HashMap<>();
        List<Column> columns =
                session.query(
                        dialect.columnsQuery(name),
                        row -> {
                            commented.put(row.getString(1), row.getString(4) != null);
                            return column(
                                    row.getString(1), row.getString(2), row.getBoolean(3), stored);
                        });
        boolean replaced =
                view
                        || stored.isExternal()
                        || (stored.has(Flag.STAMPED)
                                && lostItsStamp(name, commented.get(LOADED_AT)));
        if (replaced && !stored.entries().isEmpty()) {
            return describe(name, view, TableRecord.EMPTY);
        }
        List<String> key = stored.key();
        if (!view && (key.isEmpty() || !commented.keySet().containsAll(key))) {
            key = session.query(dialect.primaryKeyQuery(name), row -> row.getString(1));
        }
        return new StoredTable(name, view, columns, key, stored, dialect);
    }

    /** Tools may remove comments, so a missing one counts only on an empty table. */
    private boolean lostItsStamp(TableName name, @Nullable Boolean commented) {
        return commented == null || (!commented && !session.exists(session.sql(name)));
    }

    private Column column(String name, String nativeType, boolean nullable, TableRecord record) {
        // The remembered type holds only while no one has altered the column.
        Optional<LogicalType> type =
                record.type(name)
                        .filter(remembered -> isStoredAs(remembered, nativeType))
                        .or(() -> dialect.flinkType(nativeType));

        return new Column(
                name,
                type.orElse(VarCharType.STRING_TYPE).copy(nullable),
                nativeType,
                type.isEmpty());
    }

    private boolean isStoredAs(LogicalType type, String nativeType) {
        Optional<String> expected = dialect.nativeType(type);
        Optional<LogicalType> inferred = dialect.flinkType(nativeType);
        return expected.equals(Optional.of(nativeType))
                || (inferred.isPresent() && expected.flatMap(dialect::flinkType).equals(inferred));
    }

    /** Refuses a name that a person's table cannot have. */
    public void checkName(TableName table) {
        dialect.checkName(table.schema());
        dialect.checkName(table.name());
        if (dialect.fold(table.name()).startsWith(OWN_PREFIX)) {
            throw invalid(
                    "Names that start with %s are kept for the warehouse's own tables. Choose another for %s.",
                    OWN_PREFIX, table);
        }
    }

    /** Creates an empty table. The caller saves its record. */
    public void create(TableName name, RowType columns, List<String> primaryKey) {
        dialect.checkName(name.name());
        session.execute(
                "CREATE TABLE "
                        + session.sql(name)
                        + " ("
                        + definitions(columns)
                        + (primaryKey.isEmpty()
                                ? ""
                                : ", PRIMARY KEY (" + quoteAll(primaryKey) + ")")
                        + ")");
    }

    String definitions(RowType columns) {
        Map<String, String> seen = new HashMap<>();
        List<String> definitions = new ArrayList<>();
        for (RowType.RowField field : columns.getFields()) {
            String twin = seen.put(dialect.fold(field.getName()), field.getName());
            if (twin != null) {
                throw invalid(
                        "The warehouse cannot tell the columns '%s' and '%s' apart. Rename one, or leave it out.",
                        twin, field.getName());
            }
            definitions.add(
                    definition(field.getName(), field.getType())
                            + (field.getType().isNullable() ? "" : " NOT NULL"));
        }
        return String.join(", ", definitions);
    }

    private String definition(String column, LogicalType type) {
        dialect.checkName(column);
        if (dialect.fold(column).equals(dialect.rowId())) {
            throw invalid(
                    "The warehouse keeps the column name '%s' for itself. Rename the column.",
                    column);
        }
        return quote(column) + " " + dialect.nativeType(column, type);
    }

    /** Adds a nullable column, with this value in the rows that are there. */
    public void addColumn(TableName name, String column, LogicalType type, @Nullable Object value) {
        // With any default but a bare string, DuckDB updates the rows, and then allows no more
        // ALTER.
        String alter = alter(name);
        session.execute(
                alter
                        + " ADD COLUMN "
                        + definition(column, type)
                        + (value == null ? "" : " DEFAULT " + literal(Values.format(value))));
        if (value != null) {
            session.execute(alter + " ALTER COLUMN " + quote(column) + " DROP DEFAULT");
        }
    }

    public void dropColumn(TableName name, String column) {
        session.execute(alter(name) + " DROP COLUMN " + quote(column));
    }

    /** Gives a table its first key, if the rows that it has keep to it. */
    public void addKey(StoredTable table, List<String> key) {
        String name = session.sql(table.name());
        String anyNull =
                key.stream().map(column -> quote(column) + " IS NULL").collect(joining(" OR "));
        if (session.exists(
                "(SELECT 1 FROM "
                        + name
                        + " GROUP BY "
                        + quoteAll(key)
                        + " HAVING count(*) > 1 OR "
                        + anyNull
                        + ") AS offending")) {
            throw invalid(
                    "(%s) cannot be the key of %s: it is NULL in a row, or the same in two.",
                    String.join(", ", key), table.name());
        }
        dialect.enforceKey(session, table.name(), key);
        save(table.name(), table.record().withKey(key));
    }

    /** Renames a table that has no log, or a kept definition. */
    public void rename(TableName name, TableName renamed) {
        session.inTransaction(
                () -> {
                    TableRecord record = record(name);
                    forget(name);
                    forget(renamed);
                    physical(name.schema(), name.name())
                            .forEach(
                                    (found, view) ->
                                            session.execute(
                                                    (view
                                                                    ? "ALTER VIEW "
                                                                            + session.sql(name)
                                                                    : alter(name))
                                                            + " RENAME TO "
                                                            + quote(renamed.name())));
                    save(renamed, record);
                });
    }

    /** Changes a column's type. Its values are cast, or else all become NULL. */
    public void changeType(TableName name, Column column, LogicalType type, boolean keepValues) {
        String nativeType = dialect.nativeType(column.name(), type);
        if (!keepValues || !nativeType.equals(column.nativeType())) {
            session.execute(
                    alter(name)
                            + " ALTER COLUMN "
                            + quote(column.name())
                            + " TYPE "
                            + nativeType
                            + " USING CAST("
                            + (keepValues ? quote(column.name()) : "NULL")
                            + " AS "
                            + nativeType
                            + ")");
        }
    }

    /** Marks the table's {@link #LOADED_AT} as this library's, with a default where it is safe. */
    public void stamp(TableName name) {
        dialect.beforeAltering(session, name);
        if (dialect.altersTablesWithDefaults()) {
            session.execute(
                    alter(name) + " ALTER COLUMN " + quote(LOADED_AT) + " SET DEFAULT now()");
        }
        session.execute(
                "COMMENT ON COLUMN "
                        + session.sql(name)
                        + "."
                        + quote(LOADED_AT)
                        + " IS "
                        + literal(LOADED_AT_COMMENT));
    }

    private String alter(TableName name) {
        dialect.beforeAltering(session, name);
        return "ALTER TABLE " + session.sql(name);
    }

    /** Drops a table or a kept definition, with its log and its record. */
    public void drop(TableName name) {
        session.inTransaction(
                () -> {
                    boolean external = records.read(name).isExternal();
                    forget(name);
                    if (!external) {
                        physical(name.schema(), name.name())
                                .forEach(
                                        (found, view) ->
                                                session.execute(
                                                        (view ? "DROP VIEW " : "DROP TABLE ")
                                                                + session.sql(name)));
                    }
                });
    }

    /** Removes the record and the log of a table, which itself may be long gone. */
    public void forget(TableName name) {
        if (records.read(name).has(Flag.LOGGED)) {
            dialect.dropWithSerial(session, name.log());
        }
        records.delete(name);
    }

    Map<String, Boolean> physical(String schema, @Nullable String name) {
        Map<String, Boolean> found = new LinkedHashMap<>();
        for (Map.Entry<String, Boolean> table :
                session.query(
                        dialect.tablesQuery(schema, name),
                        row -> Map.entry(row.getString(1), row.getBoolean(2)))) {
            if (name == null || dialect.fold(name).equals(dialect.fold(table.getKey()))) {
                found.put(table.getKey(), table.getValue());
            }
        }
        return found;
    }
}
