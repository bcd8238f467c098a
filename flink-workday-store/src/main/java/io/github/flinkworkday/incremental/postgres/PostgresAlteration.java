package io.github.flinkworkday.incremental.postgres;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** Alters a table without keeping readers waiting behind it, and without rewriting the table. */
final class PostgresAlteration extends Alteration {
    /** With the column as {@code a}. Indexes and the table's own constraints go with it unasked. */
    private static final String DEPENDENTS =
            "SELECT DISTINCT CASE WHEN classid = 'pg_rewrite'::regclass THEN (SELECT pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_rewrite WHERE oid = objid) ELSE pg_describe_object(classid, objid, objsubid) END"
                    + " FROM pg_attribute a JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = a.attrelid AND refobjsubid = a.attnum"
                    + " WHERE %s AND deptype = 'n' AND NOT (classid = 'pg_constraint'::regclass AND objid IN (SELECT oid FROM pg_constraint WHERE conrelid = a.attrelid)) ORDER BY 1";

    /** Each gives the statements that make again what is dropped with the column {@code a}. */
    private static final List<String> ATTACHMENTS =
            List.of(
                    "SELECT format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s', a.attrelid::regclass, a.attname, pg_get_expr(adbin, adrelid)) FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum",
                    "SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) FROM pg_constraint WHERE conrelid = a.attrelid AND a.attnum = ANY (conkey) AND contype NOT IN ('p', 'n')",
                    // Loads give a text cursor's index this collation, which other types refuse.
                    "SELECT DISTINCT replace(pg_get_indexdef(indexrelid), quote_ident(a.attname) || ' COLLATE \"C\"', quote_ident(a.attname)) FROM pg_index JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = indexrelid WHERE refobjid = a.attrelid AND refobjsubid = a.attnum",
                    "SELECT format('GRANT %s (%I) ON %s TO %s%s', privilege_type, a.attname, a.attrelid::regclass, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END) FROM aclexplode(a.attacl)",
                    "SELECT format('COMMENT ON COLUMN %s.%I IS %L', a.attrelid::regclass, a.attname, said) FROM col_description(a.attrelid, a.attnum) AS said WHERE said IS NOT NULL");

    private final String self;
    private final String original;
    private boolean locked;

    PostgresAlteration(Session session, TableName table) {
        super(session, table);
        this.self = oid(table);
        this.original = oid(table.original());
    }

    /**
     * To a transaction that began earlier, a table that ALTER TYPE has rewritten is empty. With a
     * new column in place of the old, it has its rows, though without that column's values.
     */
    @Override
    public void convert(Column column, LogicalType type, @Nullable String kept) {
        String nativeType = session.dialect().nativeType(column.name(), type);
        String name = quote(column.name());
        String value =
                column.isNested() && kept != null
                        ? session.dialect().convert("t." + name, column.type(), type)
                        : "t." + name;
        if (nativeType.equals(column.nativeType())) {
            if (!value.equals("t." + name)) {
                allowChanges();
                session.execute(
                        String.format(
                                "UPDATE %s t SET %s = %s WHERE t.%2$s IS NOT NULL AND (%s)",
                                session.sql(table), name, value, kept));
            }
        } else if (needsNoRewrite(column, type)) {
            changeType(column, type, true);
        } else {
            replace(
                    column,
                    type,
                    "CAST(" + (kept == null ? "NULL" : value) + " AS " + nativeType + ")",
                    kept == null ? "FALSE" : kept);
        }
    }

    @Override
    public void enforceKey(List<String> key) {
        PostgresLimits.checkKey(table, key.size());
        if (!hasPrimaryKey()) {
            alter("ADD PRIMARY KEY (" + quoteAll(key) + ")");
        }
    }

    @Override
    public void dropPrimaryKey() {
        for (String constraint :
                session.strings(
                        "SELECT conname FROM pg_constraint WHERE contype = 'p' AND conrelid = "
                                + self)) {
            alter("DROP CONSTRAINT " + quote(constraint));
        }
    }

    @Override
    public void index(List<Column> columns) {
        PostgresLimits.checkKey(table, columns.size());
        createIndexUnless(
                IntStream.range(0, columns.size())
                        .mapToObj(i -> indexColumnIs(i, columns.get(i)))
                        .collect(joining(" AND ")),
                columns.stream().map(column -> quote(column.name())).collect(joining(", ")));
    }

    @Override
    public void indexForRanges(Column column) {
        boolean text = column.type().is(LogicalTypeFamily.CHARACTER_STRING);
        if (!column.isOpaque()) {
            createIndexUnless(
                    indexColumnIs(0, column)
                            + (text
                                    ? " AND indcollation[0] IN (SELECT oid FROM pg_collation WHERE collname = 'C')"
                                    : ""),
                    quote(column.name()) + (text ? " COLLATE \"C\"" : ""));
        }
    }

    /** Only where it is needed, since it puts whole old rows into the write-ahead log. */
    @Override
    public void allowChanges() {
        String published =
                "pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = COALESCE(%s, %s) AND relreplident = 'd'"
                        + " AND EXISTS (SELECT FROM pg_publication JOIN pg_publication_tables USING (pubname) WHERE (pubupdate OR pubdelete) AND schemaname = nspname AND tablename = relname)";
        if (!hasPrimaryKey() && session.exists(String.format(published, original, self))) {
            alter("REPLICA IDENTITY FULL");
        }
    }

    @Override
    public void unhindered(Runnable changes) {
        changes.run();
    }

    @Override
    public void copyOriginal() {
        session.execute(
                String.format(
                        "CREATE TABLE %s (LIKE %s INCLUDING ALL); ALTER TABLE %1$s REPLICA IDENTITY FULL",
                        session.sql(table), session.sql(table.original())));
    }

    @Override
    public void lockOutReaders() {
        if (!locked && !table.isStandIn()) {
            // An autovacuum gives way only to a long wait, and this one holds up no reader.
            session.dialect().lockForWriting(session, table);
            PostgresLocks.lockOutReaders(session, table);
        }
        locked = true;
    }

    @Override
    protected void beforeAltering() {
        if (!locked) {
            requireOwner();
            lockOutReaders();
        }
    }

    @Override
    protected void checkRoomForAColumn() {
        String count = "SELECT count(*) FROM pg_attribute WHERE attnum > 0 AND ";
        PostgresLimits.checkWidth(
                session.number(count + "NOT attisdropped AND attrelid = " + self) + 1,
                session.number(
                        count
                                + String.format(
                                        "attisdropped AND attrelid IN (%s, %s)", self, original)));
    }

    @Override
    protected List<String> dependents(String column, List<String> exceptViews) {
        String others =
                exceptViews.stream()
                        .map(
                                view ->
                                        String.format(
                                                " AND NOT (classid = 'pg_rewrite'::regclass AND objid IN (SELECT oid FROM pg_rewrite WHERE ev_class = %s))",
                                                oid(table.sibling(view))))
                        .collect(joining());
        return session.strings(String.format(DEPENDENTS, isColumn(original, column) + others));
    }

    @Override
    protected String castOrFail(String value, String nativeType) {
        return "CAST(" + value + " AS " + nativeType + ")";
    }

    /**
     * The values wait in a table of their own: a second column would reach the table's subscribers.
     */
    private void replace(Column column, LogicalType type, String value, String kept) {
        refuseDependents(column.name(), "given another type");
        beforeAltering();
        List<String> attachments = new ArrayList<>();
        String statements =
                "SELECT statement FROM pg_attribute a, LATERAL (%s) AS found (statement) WHERE %s";
        for (String query : ATTACHMENTS) {
            attachments.addAll(
                    session.strings(
                            String.format(statements, query, isColumn(self, column.name()))));
        }
        String values = session.sql(table.passingSibling());
        String name = quote(column.name());
        session.execute(
                String.format(
                        "CREATE UNLOGGED TABLE %s AS SELECT t.tableoid AS part, t.ctid AS place, %s AS v FROM %s t WHERE t.%s IS NOT NULL AND (%s)",
                        values, value, session.sql(table), name, kept));
        alter("DROP COLUMN " + name);
        addColumn(column.name(), type, null);
        allowChanges();
        session.execute(
                String.format(
                        "UPDATE %s t SET %s = kept.v FROM %s kept WHERE t.tableoid = kept.part AND t.ctid = kept.place",
                        session.sql(table), name, values));
        session.execute("DROP TABLE " + values);
        restore(attachments);
    }

    private static boolean needsNoRewrite(Column column, LogicalType type) {
        boolean sameScale =
                column.type() instanceof DecimalType
                        && type instanceof DecimalType
                        && LogicalTypeChecks.getScale(type)
                                == LogicalTypeChecks.getScale(column.type());
        return !column.isOpaque()
                && Widening.holds(type, column.type())
                && (sameScale || type.is(LogicalTypeFamily.CHARACTER_STRING));
    }

    private void createIndexUnless(String matches, String columns) {
        if (!session.exists(
                String.format(
                        "pg_index WHERE indrelid = %s AND indisvalid AND indpred IS NULL AND %s",
                        self, matches))) {
            requireOwner();
            session.execute("CREATE INDEX ON " + session.sql(table) + " (" + columns + ")");
        }
    }

    private void requireOwner() {
        if (session.exists(
                "pg_class WHERE NOT pg_has_role(relowner, 'USAGE') AND oid = " + original)) {
            throw invalid(
                    "This user does not own %s, and must be able to alter it and give it indexes. Change the table's owner.",
                    table);
        }
    }

    private boolean hasPrimaryKey() {
        return session.exists("pg_index WHERE indisprimary AND indrelid = " + self);
    }

    private static String indexColumnIs(int position, Column column) {
        return String.format(
                Locale.ROOT,
                "indkey[%d] = (SELECT attnum FROM pg_attribute WHERE attrelid = indrelid AND attname = %s)",
                position,
                literal(column.name()));
    }

    private static String isColumn(String table, String column) {
        return "a.attrelid = " + table + " AND a.attname = " + literal(column);
    }

    /** NULL if there is no such table. */
    private String oid(TableName name) {
        return "to_regclass(" + literal(session.sql(name)) + ")";
    }
}
