package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * The {@link Archive} of a table, within the caller's transaction. A commit calls it in this order,
 * since DuckDB alters a table only before its rows change:
 *
 * <ol>
 *   <li>{@link #follow} gives it the table's new names, and takes out the columns that must go.
 *   <li>{@link #add} copies rows into it, and makes it or widens it for them.
 *   <li>{@link #forget} and {@link #expire} take rows out.
 * </ol>
 */
@Internal
public final class RemovedRows {
    private static final Merge APPENDING =
            Merge.of(WriteMode.APPEND, List.of()).refresh(Merge.Refresh.FULL).build();
    private static final List<String> OWN_COLUMNS = List.of(Archive.REMOVED_AT, Archive.RUN_ID);

    private final Session session;
    private final TableName owner;
    private final Merge merge;
    private final Archive archive;
    private final Instant time;

    public RemovedRows(Session session, TableName owner, Merge merge, Instant time) {
        this.session = session;
        this.owner = owner;
        this.merge = merge;
        this.archive = requireNonNull(merge.removal.archive);
        this.time = time;
    }

    /** Empty until it has had a row. */
    public Optional<StoredTable> table() {
        return session.tables()
                .find(archive.name)
                .filter(
                        table ->
                                owner.name()
                                        .equalsIgnoreCase(
                                                table.record().properties().get(Archive.OWNER)));
    }

    /** The columns that hold values of the rows. */
    public static List<Column> valueColumns(StoredTable table) {
        return table.dataColumns().stream()
                .filter(
                        column ->
                                !column.isOpaque()
                                        && !OWN_COLUMNS.contains(column.name())
                                        && !column.name().startsWith(TableName.OWN_PREFIX))
                .collect(Collectors.toList());
    }

    /**
     * @param loaded the columns that the commit brings
     */
    public void follow(List<String> loaded) {
        StoredTable table =
                merge.renames.isEmpty() && !merge.isFullRefresh() ? null : table().orElse(null);
        if (table == null) {
            return;
        }
        Map<String, String> renames = new HashMap<>(merge.renames);
        renames.keySet().removeIf(column -> table.column(column).isEmpty());
        session.tables().renameColumns(archive.name, renames);
        StoredTable renamed = session.tables().require(archive.name);
        valueColumns(renamed).stream()
                .map(Column::name)
                .filter(column -> renamed.isMadeByLoads(column) && mustGo(column, loaded))
                .forEach(session.alter(archive.name)::dropColumn);
    }

    /** Copies the rows of a table that meet a condition on {@code t}. */
    void keep(StoredTable target, String condition, List<String> loaded) {
        List<Column> columns = valueColumns(target);
        columns.removeIf(
                column -> target.isMadeByLoads(column.name()) && mustGo(column.name(), loaded));
        add(columns, session.sql(target.name()) + " t WHERE " + condition);
    }

    /**
     * @param from gives rows {@code t} with these columns, and ends in a condition
     */
    public void add(List<Column> columns, String from) {
        if (!session.exists(from)) {
            return;
        }
        StoredTable table = fitted(columns);
        Map<String, String> values = new LinkedHashMap<>();
        columns.forEach(
                column ->
                        values.put(
                                table.spelling(column.name()),
                                valueOf(column, table.requireColumn(column.name()))));
        values.put(Archive.REMOVED_AT, literal(time));
        values.put(Archive.RUN_ID, literal(archive.runId));
        values.put(Bookkeeping.LOADED_AT, literal(time));
        session.execute(
                String.format(
                        "INSERT INTO %s (%s) SELECT %s FROM %s",
                        session.sql(archive.name),
                        quoteAll(values.keySet()),
                        String.join(", ", values.values()),
                        from));
    }

    /**
     * Takes out the rows that are back in the table: by their key, or else one for each equal row.
     *
     * @param from gives the rows {@code t} that the commit wrote, with these columns
     */
    public void forget(List<Column> columns, String from) {
        StoredTable table = table().orElse(null);
        List<String> identity = merge.key().isEmpty() ? Column.namesOf(columns) : merge.key();
        if (table == null || identity.stream().anyMatch(column -> table.column(column).isEmpty())) {
            return;
        }
        String removed =
                numbered(identity.stream().map(table::spelling), session.sql(archive.name) + " t");
        String matched =
                String.format(
                        "SELECT a.row_id FROM %s a JOIN %s b ON a.content = b.content%s",
                        removed,
                        numbered(identity.stream(), from),
                        merge.key().isEmpty() ? " AND a.nth = b.nth" : "");
        delete("t." + session.dialect().rowId() + " IN (" + matched + ")");
    }

    public void expire() {
        if (archive.keptFor != null && table().isPresent()) {
            delete("t." + quote(Archive.REMOVED_AT) + " < " + literal(time.minus(archive.keptFor)));
        }
    }

    /**
     * The values of {@code t} as one text, which compares across types and takes NULL for a value.
     */
    static String content(String prefix, Stream<String> columns) {
        return columns.map(column -> RowReader.asText(prefix + quote(column)))
                .map(
                        text ->
                                String.format(
                                        "COALESCE(%s || ':' || %s, '-')",
                                        RowReader.asText("length(" + text + ")"), text))
                .collect(joining(" || "));
    }

    private String numbered(Stream<String> columns, String from) {
        return String.format(
                "(SELECT *, row_number() OVER (PARTITION BY content) AS nth FROM (SELECT t.%s AS row_id, %s AS content FROM %s) AS contents)",
                session.dialect().rowId(), content("t.", columns), from);
    }

    private void delete(String condition) {
        String rows = session.sql(archive.name) + " t WHERE " + condition;
        if (session.exists(rows)) {
            session.alter(archive.name).allowChanges();
            session.execute("DELETE FROM " + rows);
        }
    }

    private boolean mustGo(String column, List<String> loaded) {
        return archive.withheld.contains(column)
                || (merge.isFullRefresh() && loaded.stream().noneMatch(column::equalsIgnoreCase));
    }

    private String valueOf(Column given, Column stored) {
        String value = "t." + quote(given.name());
        return given.isNested() && !given.nativeType().equals(stored.nativeType())
                ? String.format(
                        "CAST(%s AS %s)",
                        session.dialect().convert(value, given.type(), stored.type()),
                        stored.nativeType())
                : value;
    }

    /** The archive, made or altered so that it holds these columns. */
    private StoredTable fitted(List<Column> columns) {
        if (table().isEmpty() && session.tables().exists(archive.name)) {
            throw invalid(
                    "Another table has taken the name %s, which was meant for the rows removed from %s. Nothing was changed; run again.",
                    archive.name, owner);
        }
        List<RowType.RowField> fields =
                columns.stream()
                        .map(
                                column ->
                                        new RowType.RowField(
                                                column.name(), column.type().copy(true)))
                        .collect(Collectors.toList());
        fields.add(new RowType.RowField(Archive.REMOVED_AT, Bookkeeping.TYPE));
        fields.add(new RowType.RowField(Archive.RUN_ID, VarCharType.STRING_TYPE));
        StoredTable table =
                new Reshape(
                                session,
                                archive.name,
                                APPENDING,
                                session.tables().columns(new RowType(fields)))
                        .apply(null, time);
        session.tables()
                .save(
                        archive.name,
                        table.record().withProperties(Map.of(Archive.OWNER, owner.name())));
        return table;
    }
}
