package io.github.flinkworkday.incremental.warehouse;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.literal;

/**
 * Keeps {@link TableRecord}s in one table per schema, so that whoever may create tables in a schema
 * can load into it.
 */
final class RecordStore {
    /** Covers a table's record and the layout of its log. */
    private static final int FORMAT_VERSION = 1;

    private static final String TABLE = Tables.OWN_PREFIX + "tables";

    private final Session session;

    RecordStore(Session session) {
        this.session = session;
    }

    void createIfMissing(String schema) {
        if (!exists(schema)) {
            session.inTransaction(
                    () -> {
                        session.dialect().lockUntilCommit(session, schema);
                        session.execute(
                                "CREATE TABLE IF NOT EXISTS "
                                        + store(schema)
                                        + " (table_name text NOT NULL"
                                        + (session.dialect().usesIndexes() ? " PRIMARY KEY" : "")
                                        + ", format_version integer NOT NULL, record text NOT NULL)");
                    });
        }
    }

    void dropIfPresent(String schema) {
        session.execute("DROP TABLE IF EXISTS " + store(schema));
    }

    TableRecord read(TableName name) {
        return select(name.schema(), where(name)).values().stream()
                .findFirst()
                .orElse(TableRecord.EMPTY);
    }

    Map<TableName, TableRecord> all(String schema) {
        return select(schema, " ORDER BY table_name");
    }

    void write(TableName name, TableRecord record) {
        String json = literal(Json.writeMap(record.entries()));
        session.inTransaction(
                () -> {
                    createIfMissing(name.schema());
                    if (session.execute(
                                    "UPDATE "
                                            + store(name.schema())
                                            + " SET format_version = "
                                            + FORMAT_VERSION
                                            + ", record = "
                                            + json
                                            + where(name))
                            == 0) {
                        session.execute(
                                "INSERT INTO "
                                        + store(name.schema())
                                        + " VALUES ("
                                        + literal(name.name())
                                        + ", "
                                        + FORMAT_VERSION
                                        + ", "
                                        + json
                                        + ")");
                    }
                });
    }

    void delete(TableName name) {
        if (exists(name.schema())) {
            session.execute("DELETE FROM " + store(name.schema()) + where(name));
        }
    }

    private Map<TableName, TableRecord> select(String schema, String clause) {
        Map<TableName, TableRecord> found = new LinkedHashMap<>();
        // The loads of other users are none of ours, though their tables may be our sources.
        if (session.dialect().mayRead(session, TableName.of(schema, TABLE))) {
            session.query(
                    "SELECT * FROM " + store(schema) + clause,
                    row -> {
                        TableName name = TableName.of(schema, row.getString("table_name"));
                        int version = row.getInt("format_version");
                        if (version > FORMAT_VERSION) {
                            throw invalid(
                                    "%s was written in format version %d, and this release of flink-sql-incremental reads up to version %d. Upgrade it.",
                                    name, version, FORMAT_VERSION);
                        }
                        found.put(name, parse(name, row.getString("record")));
                        return name;
                    });
        }
        return found;
    }

    private static TableRecord parse(TableName name, String json) {
        try {
            return new TableRecord(Json.readMap(json));
        } catch (IOException e) {
            throw invalid(
                    "The row for %s in %s is damaged. Restore it from a backup, or delete it and %s.",
                    name, name.sibling(TABLE), name.log());
        }
    }

    private String where(TableName name) {
        return " WHERE "
                + session.dialect().foldInSql("table_name")
                + " = "
                + literal(session.dialect().fold(name.name()));
    }

    private boolean exists(String schema) {
        return session.tables().exists(TableName.of(schema, TABLE));
    }

    private String store(String schema) {
        return session.sql(TableName.of(schema, TABLE));
    }
}
