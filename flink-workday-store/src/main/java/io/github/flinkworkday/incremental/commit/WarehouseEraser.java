package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.ErasedRows;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.HiddenColumns;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Erases in a warehouse, or in the mirror of a lake table. Each edit is one transaction under the
 * load lock.
 */
final class WarehouseEraser implements Eraser {
    private final Warehouse warehouse;
    private final Clock clock;

    WarehouseEraser(Warehouse warehouse, Clock clock) {
        this.warehouse = warehouse;
        this.clock = clock;
    }

    @Override
    public ErasedRows count(TableName name, Person person) {
        try (Session session = warehouse.connect()) {
            PersonRows rows = new PersonRows(session, person);
            long tracked =
                    new ChangeTracking(session, name).copies().map(rows::countCopies).orElse(0L);
            return new ErasedRows(rows.count(session.tables().require(name)), tracked);
        }
    }

    @Override
    public ErasedRows erase(
            TableName name, Person person, UnaryOperator<Map<String, String>> properties) {
        try (Session session = warehouse.connect()) {
            session.lock(name);
            return session.transaction(() -> erase(session, name, person, properties));
        }
    }

    private ErasedRows erase(
            Session session,
            TableName name,
            Person person,
            UnaryOperator<Map<String, String>> properties) {
        StoredTable table = session.tables().require(name);
        PersonRows rows = new PersonRows(session, person);
        long tracked =
                new ChangeTracking(session, name).copies().map(rows::deleteCopies).orElse(0L);
        long stored = rows.delete(table);
        TableRecord record = table.record();
        if (stored + tracked > 0) {
            Instant time = record.nextCommitTime(clock.instant());
            record = ChangeTracking.withGap(record, time).withCommitTime(time);
        }
        session.tables()
                .save(name, record.withAllProperties(properties.apply(record.properties())));
        return new ErasedRows(stored, tracked);
    }

    @Override
    public void hide(
            TableName name, HiddenColumns columns, UnaryOperator<Map<String, String>> properties) {
        try (Session session = warehouse.connect()) {
            session.lock(name);
            try (ColumnHiding hiding =
                    new ColumnHiding(session, session.tables().require(name), columns)) {
                hiding.hashValues();
                session.inTransaction(() -> hiding.commit(clock.instant(), properties));
            }
        }
    }

    @Override
    public void editProperties(TableName name, UnaryOperator<Map<String, String>> edit) {
        try (Session session = warehouse.connect()) {
            session.lock(name);
            TableRecord record = session.tables().require(name).record();
            session.tables().save(name, record.withAllProperties(edit.apply(record.properties())));
        }
    }

    @Override
    public List<String> wipe(Collection<TableName> tables) {
        try (Session session = warehouse.connect()) {
            Set<TableName> holders = new LinkedHashSet<>();
            for (TableName table : tables) {
                holders.add(table);
                holders.add(Tables.recordsBeside(table));
                new ChangeTracking(session, table)
                        .copies()
                        .map(StoredTable::name)
                        .ifPresent(holders::add);
            }
            holders.removeIf(table -> !session.tables().exists(table));
            holders.stream()
                    .map(TableName::schema)
                    .distinct()
                    .forEach(schema -> ScratchTable.dropAbandoned(session, schema));
            return session.dialect().wipe(session, holders);
        }
    }
}
