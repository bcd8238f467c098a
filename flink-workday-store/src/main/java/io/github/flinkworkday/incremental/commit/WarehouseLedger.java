package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** A ledger as a plain table. It connects when first needed, and again after a lost connection. */
final class WarehouseLedger implements Ledger {
    private static final String VERSION = "ledger.version";

    private final Warehouse warehouse;
    private final BooleanSupplier warehouseExists;
    private final TableName name;
    private final RowType columns;
    private final int version;
    private final Set<String> claims = new HashSet<>();
    private @Nullable Session session;

    WarehouseLedger(
            Warehouse warehouse,
            BooleanSupplier warehouseExists,
            TableName name,
            RowType columns,
            int version) {
        this.warehouse = warehouse;
        this.warehouseExists = warehouseExists;
        this.name = name;
        this.columns = columns;
        this.version = version;
    }

    @Override
    public void replace(List<Scope> removed, List<Row> added) {
        withSession(
                open -> {
                    if (added.isEmpty() && !isThere(open)) {
                        return false;
                    }
                    open.tables().prepare(name.schema());
                    return open.transaction(
                            () -> {
                                open.lockUntilCommit(name.toString());
                                if (!isThere(open)) {
                                    create(open);
                                }
                                StoredTable table = open.tables().require(name);
                                open.alter(name).allowChanges();
                                removed.forEach(
                                        scope ->
                                                open.execute(
                                                        String.format(
                                                                "DELETE FROM %s t WHERE %s",
                                                                open.sql(name),
                                                                ScopeSql.of(
                                                                        scope,
                                                                        table,
                                                                        open.dialect()))));
                                if (!added.isEmpty()) {
                                    open.execute(
                                            String.format(
                                                    "INSERT INTO %s (%s) VALUES %s",
                                                    open.sql(name),
                                                    quoteAll(columns.getFieldNames()),
                                                    added.stream()
                                                            .map(this::values)
                                                            .collect(joining(", "))));
                                }
                                return true;
                            });
                });
    }

    @Override
    public List<Row> newest(List<String> groups, String order) {
        if (!warehouseExists.getAsBoolean()) {
            return List.of();
        }
        String selected =
                columns.getFieldNames().stream()
                        .map(column -> RowReader.asText(quote(column)))
                        .collect(joining(", "));
        return withSession(
                open ->
                        !isThere(open)
                                ? List.of()
                                : open.query(
                                        String.format(
                                                "SELECT %s FROM (SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s DESC) AS nth FROM %s) AS ranked WHERE nth = 1",
                                                selected,
                                                quoteAll(groups),
                                                quote(order),
                                                open.sql(name)),
                                        result -> {
                                            Row row = Row.withNames();
                                            for (int i = 0; i < columns.getFieldCount(); i++) {
                                                row.setField(
                                                        columns.getFieldNames().get(i),
                                                        RowReader.value(
                                                                result,
                                                                i + 1,
                                                                columns.getTypeAt(i)));
                                            }
                                            return row;
                                        }));
    }

    @Override
    public void claim(String claimed) {
        claims.add(claimed);
        withSession(open -> open.tryLock(lockOf(claimed)));
    }

    /** In a session of its own, which gives the lock back if it gets it. */
    @Override
    public boolean isClaimed(String claimed) {
        try (Session probe = warehouse.connect()) {
            return !probe.tryLock(lockOf(claimed));
        }
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
            session = null;
        }
    }

    private String lockOf(String claimed) {
        return name + " " + claimed;
    }

    private boolean isThere(Session open) {
        Optional<StoredTable> table = open.tables().find(name);
        String stored =
                table.map(
                                found ->
                                        found.record()
                                                .section(TableRecord.Section.PROPERTY)
                                                .get(VERSION))
                        .orElse(null);
        if (table.isPresent() && stored == null) {
            throw invalid(
                    "The name %s is kept for this product's own table, and another table has it. Rename that one.",
                    name);
        } else if (stored != null && Integer.parseInt(stored) > version) {
            throw invalid(
                    "%s was written in format version %s, and this release reads up to version %d. Upgrade it.",
                    name, stored, version);
        }
        return table.isPresent();
    }

    private void create(Session open) {
        open.tables().create(name, columns, List.of());

        open.tables()
                .save(
                        name,
                        TableRecord.EMPTY
                                .withTypes(columns)
                                .with(
                                        TableRecord.Section.PROPERTY,
                                        Map.of(VERSION, String.valueOf(version))));
    }

    private String values(Row row) {
        return columns.getFieldNames().stream()
                .map(row::getField)
                .map(Sql::literal)
                .collect(joining(", ", "(", ")"));
    }

    private <T> T withSession(Function<Session, T> work) {
        boolean wasOpen = session != null;
        try {
            if (session == null) {
                Session fresh = warehouse.connect();
                session = fresh;
                claims.forEach(claimed -> fresh.tryLock(lockOf(claimed)));
            }
            return work.apply(session);
        } catch (IncrementalLoadException e) {
            if (!wasOpen || e.getKind() != IncrementalLoadException.Kind.UNREACHABLE) {
                throw e;
            }
            close();
            return withSession(work);
        }
    }
}
