package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;

/**
 * A table's old rows, which are copies taken before each update or delete and stamped with that
 * commit's time. They are kept while a load follows the table, or a person has asked for the view
 * {@code <table>_changes}, which shows them together with the table's rows.
 *
 * <p>Old rows expire, and are discarded when the columns change. The <em>horizon</em> is the time
 * of the last commit whose old rows may be missing: a reader that has not seen it must start over.
 */
@Internal
public final class ChangeTracking {
    public static final String SUFFIX = "_changes";

    /** The column of an old row that has the load time which the row had. */
    static final String SINCE = TableName.OWN_PREFIX + "since";

    private static final String HORIZON = "horizon";
    private static final String WITHOUT_VIEW = "without-view";

    /** Before the name of a load's table. The value is that table's schema. */
    private static final String FOLLOWER = "follower.";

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
                .filter(table -> hasView(table.record()));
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

    public static boolean hasView(TableRecord record) {
        return isOn(record)
                && !record.section(TableRecord.Section.CHANGES).containsKey(WITHOUT_VIEW);
    }

    /** Whether old rows are kept for as long as this load's table exists. */
    public static boolean isFollowedBy(TableRecord record, TableName follower) {
        return isOn(record)
                && record.section(TableRecord.Section.CHANGES).containsKey(entryOf(follower));
    }

    /**
     * Tracks the changes for a load, unless another load has the table just now, or another user
     * owns it, whose commits could not write the old rows. It locks the table until the session
     * ends.
     */
    public void addFollower(TableName follower) {
        String ofAnother =
                String.format(
                        "pg_catalog.pg_tables WHERE schemaname = %s AND tablename = %s AND tableowner <> current_user",
                        literal(table.schema()), literal(table.name()));
        if (!session.exists(ofAnother) && session.tryLock(table)) {
            session.inTransaction(
                    () -> tables.save(table, withFollower(tables.require(table), follower)));
        }
    }

    private TableRecord withFollower(StoredTable stored, TableName follower) {
        TableRecord record = withEntry(stored.record(), entryOf(follower), follower.schema());
        Instant time = record.lastCommitTime().orElseThrow();
        return isOn(record)
                ? fit(stored.with(record), time)
                : begin(stored.with(withEntry(record, WITHOUT_VIEW, "true")), time);
    }

    private static String entryOf(TableName follower) {
        return FOLLOWER + follower.schema() + "." + follower.name();
    }

    private boolean hasFollower(TableRecord record) {
        for (Map.Entry<String, String> entry :
                record.section(TableRecord.Section.CHANGES).entrySet()) {
            String prefix = FOLLOWER + entry.getValue() + ".";
            if (entry.getKey().startsWith(prefix)
                    && tables.exists(
                            TableName.of(
                                    entry.getValue(), entry.getKey().substring(prefix.length())))) {
                return true;
            }
        }
        return false;
    }

    /** The table of the old rows, if this user may read it and it tells since when each stood. */
    Optional<TableName> datedOldRows() {
        return Optional.of(oldRows)
                .filter(name -> session.dialect().mayRead(session, name) && hasSince());
    }

    /** Earlier releases made the table without it. */
    private boolean hasSince() {
        return tables.find(oldRows).flatMap(old -> old.column(SINCE)).isPresent();
    }

    private void addSince(StoredTable stored) {
        if (!hasSince()) {
            session.alter(oldRows)
                    .alter(
                            "ADD COLUMN "
                                    + SINCE
                                    + " "
                                    + stored.requireColumn(Bookkeeping.LOADED_AT).nativeType());
        }
    }

    /**
     * Starts, continues or ends the tracking, before a commit changes any row.
     *
     * @param retention null if no person has asked for the view
     * @param rowsWereLost whether rows have gone or changed without being kept
     * @return the table's record, for the caller to save
     */
    public TableRecord prepare(
            StoredTable stored, @Nullable Duration retention, Instant time, boolean rowsWereLost) {
        TableRecord record = stored.record();
        if (retention != null && !hasView(record)) {
            requireFreeName(record);
        }
        if (table.isStandIn() || (retention == null && !hasFollower(record))) {
            return end(record);
        } else if (retention == null) {
            dropView(record);
        }
        StoredTable tracked =
                stored.with(withEntry(record, WITHOUT_VIEW, retention == null ? "true" : null));
        TableRecord fitted =
                isOn(record) && !rowsWereLost ? fit(tracked, time) : begin(tracked, time);
        return expire(
                fitted,
                time.minus(
                        Objects.requireNonNullElse(
                                retention, TableDefinition.DEFAULT_CHANGES_RETENTION)));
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
        addSince(stored);
        if (wanted.size() > present.size() || !tables.exists(view)) {
            createView(stored);
        }
        return stored.record();
    }

    public TableRecord end(TableRecord record) {
        if (isOn(record) && !table.isStandIn()) {
            drop(record);
        }
        return record.with(TableRecord.Section.CHANGES, Map.of());
    }

    /** Keeps the rows {@code t} of a FROM clause, which are about to be updated or deleted. */
    public void keepOldRows(StoredTable stored, Instant time, String from) {
        if (isOn(stored.record())) {
            Map<String, String> values = new LinkedHashMap<>();
            stored.columns()
                    .forEach(column -> values.put(column.name(), "t." + quote(column.name())));
            values.put(Bookkeeping.LOADED_AT, literal(time));
            if (hasSince()) {
                values.put(SINCE, "t." + Bookkeeping.LOADED_AT);
            }
            session.execute(
                    String.format(
                            "INSERT INTO %s (%s) SELECT %s FROM %s",
                            session.sql(oldRows),
                            quoteAll(values.keySet()),
                            String.join(", ", values.values()),
                            from));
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
        return Optional.of(view.name()).filter(name -> hasView(tables.record(table.original())));
    }

    private void drop(TableRecord record) {
        dropView(record);
        session.execute("DROP TABLE IF EXISTS " + session.sql(oldRows));
    }

    private void dropView(TableRecord record) {
        if (wantsView(record)) {
            new ChildViews(session, table).drop(view.name());
        }
    }

    private static boolean wantsView(TableRecord record) {
        return !record.section(TableRecord.Section.CHANGES).containsKey(WITHOUT_VIEW);
    }

    private void requireFreeName(TableRecord record) {
        session.names().checkTable(view);
        // A table that a person has dropped may have left its view and its old rows behind.
        boolean mayBeLeftBehind = !isOn(record) && tables.exists(oldRows);
        if ((tables.exists(view) && !mayBeLeftBehind) || tables.record(view).isExternal()) {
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
            drop(stored.record());
            session.execute(
                    String.format(
                            "CREATE TABLE %s AS SELECT * FROM %s WHERE FALSE",
                            session.sql(oldRows), session.sql(table)));
            session.alter(oldRows).indexForRanges(stored.requireColumn(Bookkeeping.LOADED_AT));
        }
        addSince(stored);
        createView(stored);
        return withHorizon(stored.record(), time);
    }

    private void createView(StoredTable stored) {
        if (!wantsView(stored.record())) {
            return;
        }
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
        return withEntry(record, HORIZON, time.toString());
    }

    private static TableRecord withEntry(TableRecord record, String name, @Nullable String value) {
        Map<String, String> entries = record.section(TableRecord.Section.CHANGES);
        entries.compute(name, (key, old) -> value);
        return record.with(TableRecord.Section.CHANGES, entries);
    }

    private static List<String> definitions(StoredTable stored) {
        return stored.columns().stream()
                .filter(column -> !column.name().equals(SINCE))
                .map(column -> quote(column.name()) + " " + column.nativeType())
                .collect(Collectors.toList());
    }
}
