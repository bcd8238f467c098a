package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/**
 * The view {@code <table>_changes}: the table's rows, and its old rows, which are copies taken
 * before each update or delete and stamped with that commit's time.
 *
 * <p>Old rows expire, and are discarded when the columns change. The <em>horizon</em> is the time
 * of the last commit whose old rows may be missing: a reader that has not seen it must start over.
 */
@Internal
public final class ChangeTracking {
    public static final String SUFFIX = "_changes";
    private static final String HORIZON = "horizon";

    private final Session session;
    private final Tables tables;
    private final TableName table;
    private final TableName view;
    private final TableName oldRows;

    public ChangeTracking(Session session, TableName table) {
        this.session = session;
        this.tables = session.tables();
        this.table = table;
        String name = table.original().name();
        this.view = table.sibling(name + SUFFIX);
        // The table's own name may be too long to take a prefix.
        UUID id =
                UUID.nameUUIDFromBytes(
                        session.dialect().fold(name).getBytes(StandardCharsets.UTF_8));
        this.oldRows =
                table.sibling(TableName.OWN_PREFIX + "old_" + id.toString().replace("-", ""));
    }

    /** Empty if the table's changes are not tracked. */
    public static Optional<Instant> horizonOf(TableRecord record) {
        return Optional.ofNullable(record.section(TableRecord.Section.CHANGES).get(HORIZON))
                .map(Instant::parse);
    }

    /** The table whose changes a view shows, if it is such a view. */
    public static Optional<StoredTable> behind(Session session, TableName view) {
        return session.names()
                .withoutSuffix(view, SUFFIX)
                .flatMap(session.tables()::find)
                .filter(table -> isOn(table.record()));
    }

    /** The view with its table's types, of which the warehouse's own may be wider. */
    public static StoredTable typed(Session session, StoredTable view) {
        StoredTable table = behind(session, view.name()).orElse(null);
        if (table == null) {
            return view;
        }
        List<Column> columns = new ArrayList<>(view.columns());
        columns.replaceAll(column -> table.column(column.name()).orElse(column));
        return new StoredTable(
                view.name(), true, columns, List.of(), view.record(), session.dialect());
    }

    public static boolean isOn(TableRecord record) {
        return horizonOf(record).isPresent();
    }

    /**
     * Starts, continues or ends the tracking, before a commit changes any row.
     *
     * @param retention null to end it
     * @param rowsWereLost whether rows have gone or changed without being kept
     * @return the table's record, for the caller to save
     */
    public TableRecord prepare(
            StoredTable stored, @Nullable Duration retention, Instant time, boolean rowsWereLost) {
        TableRecord record = stored.record();
        if (retention == null) {
            return end(record);
        } else if (!isOn(record)) {
            requireFreeName();
        }
        if (table.isStandIn()) {
            return end(record);
        }
        TableRecord fitted =
                isOn(record) && !rowsWereLost ? fit(stored, time) : begin(stored, time);
        return expire(fitted, time.minus(retention));
    }

    /** Follows a change of the table's columns. Only added ones leave the old rows of use. */
    public TableRecord fit(StoredTable stored, Instant time) {
        List<String> wanted = definitions(stored);
        List<String> present =
                tables.find(oldRows).map(ChangeTracking::definitions).orElse(List.of());
        if (present.isEmpty() || Collections.indexOfSubList(wanted, present) != 0) {
            return begin(stored, time);
        }
        wanted.subList(present.size(), wanted.size())
                .forEach(column -> session.alter(oldRows).alter("ADD COLUMN " + column));
        if (wanted.size() > present.size() || !tables.exists(view)) {
            createView(stored);
        }
        return stored.record();
    }

    public TableRecord end(TableRecord record) {
        if (isOn(record) && !table.isStandIn()) {
            drop();
        }
        return record.with(TableRecord.Section.CHANGES, Map.of());
    }

    /** Keeps the rows {@code t} of a FROM clause, which are about to be updated or deleted. */
    public void keepOldRows(StoredTable stored, Instant time, String from) {
        if (isOn(stored.record())) {
            List<String> columns = Column.namesOf(stored.columns());
            String values =
                    columns.stream()
                            .map(
                                    name ->
                                            name.equals(Bookkeeping.LOADED_AT)
                                                    ? literal(time)
                                                    : "t." + quote(name))
                            .collect(joining(", "));
            session.execute(
                    String.format(
                            "INSERT INTO %s (%s) SELECT %s FROM %s",
                            session.sql(oldRows), quoteAll(columns), values, from));
        }
    }

    /** The table of the old rows, if there is one. */
    public Optional<StoredTable> copies() {
        return tables.find(oldRows);
    }

    /**
     * The record of a table whose rows have changed without being kept, so that readers start over.
     */
    public static TableRecord withGap(TableRecord record, Instant time) {
        return isOn(record) ? withHorizon(record, time) : record;
    }

    /** Deletes all old rows, also after a change of columns. Returns the record to save. */
    public TableRecord discard(StoredTable stored, Instant time) {
        return isOn(stored.record()) ? begin(stored, time) : stored.record();
    }

    /** The name of the view, if the table has one. */
    Optional<String> view() {
        return Optional.of(view.name()).filter(name -> isOn(tables.record(table.original())));
    }

    void drop() {
        new ChildViews(session, table).drop(view.name());
        session.execute("DROP TABLE IF EXISTS " + session.sql(oldRows));
    }

    private void requireFreeName() {
        session.names().checkTable(view);
        // A table that a person has dropped may have left its view and its old rows behind.
        if ((tables.exists(view) && !tables.exists(oldRows)) || tables.record(view).isExternal()) {
            throw invalid(
                            "%s needs the name %s to show its changes, and another table or view has it.",
                            table, view)
                    .withRemedy(Remedy.RENAME_TABLE);
        }
    }

    private TableRecord begin(StoredTable stored, Instant time) {
        if (tables.find(oldRows)
                .map(ChangeTracking::definitions)
                .equals(Optional.of(definitions(stored)))) {
            // The view stays, with its grants and what depends on it.
            deleteOldRows("TRUE");
        } else {
            drop();
            session.execute(
                    String.format(
                            "CREATE TABLE %s AS SELECT * FROM %s WHERE FALSE",
                            session.sql(oldRows), session.sql(table)));
            session.alter(oldRows).indexForRanges(stored.requireColumn(Bookkeeping.LOADED_AT));
        }
        createView(stored);
        return withHorizon(stored.record(), time);
    }

    private void createView(StoredTable stored) {
        session.execute(
                String.format(
                        "CREATE OR REPLACE VIEW %1$s AS SELECT %2$s FROM %3$s UNION ALL SELECT %2$s FROM %4$s",
                        session.sql(view),
                        quoteAll(Column.namesOf(stored.columns())),
                        session.dialect().nameInView(table),
                        session.dialect().nameInView(oldRows)));
    }

    private TableRecord expire(TableRecord record, Instant before) {
        String expired = Bookkeeping.LOADED_AT + " < " + literal(before);
        Optional<Object> horizon =
                session.aggregate(
                        "max(" + Bookkeeping.LOADED_AT + ")",
                        Bookkeeping.TYPE,
                        session.sql(oldRows) + " WHERE " + expired);
        if (horizon.isEmpty()) {
            return record;
        }
        deleteOldRows(expired);
        return withHorizon(record, (Instant) horizon.get());
    }

    private void deleteOldRows(String condition) {
        session.alter(oldRows).allowChanges();
        session.execute(String.format("DELETE FROM %s WHERE %s", session.sql(oldRows), condition));
    }

    private static TableRecord withHorizon(TableRecord record, Instant time) {
        return record.with(TableRecord.Section.CHANGES, Map.of(HORIZON, time.toString()));
    }

    private static List<String> definitions(StoredTable stored) {
        return stored.columns().stream()
                .map(column -> quote(column.name()) + " " + column.nativeType())
                .collect(Collectors.toList());
    }
}
