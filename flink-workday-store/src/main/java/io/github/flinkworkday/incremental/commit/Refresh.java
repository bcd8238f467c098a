package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.types.logical.LogicalType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/**
 * Gives a table without a history the columns and the key of a full refresh. Its rows stay for the
 * merge to match, so that soft-deleted ones last, and so do the values of a person's columns.
 */
final class Refresh {
    private static final String DELETED = "t." + quote(Bookkeeping.DELETED_AT) + " IS NOT NULL";

    private final Session session;
    private final TableName name;
    private final StoredTable table;
    private final Merge merge;
    private final List<Column> loaded;
    private final boolean newKey;
    private final Set<String> dropped = new LinkedHashSet<>();

    /** The loaded columns whose stored type is another. */
    private final List<Column> retyped = new ArrayList<>();

    private long liveBefore;
    private long removed;

    Refresh(Session session, StoredTable table, Merge merge, List<Column> loaded, boolean newKey) {
        this.session = session;
        this.name = table.name();
        this.table = table;
        this.merge = merge;
        this.loaded = loaded;
        this.newKey = newKey;
        table.dataColumns().stream()
                .map(Column::name)
                .filter(table::isMadeByLoads)
                .forEach(dropped::add);
        for (Column column : loaded) {
            Column stored = table.column(column.name()).orElse(null);
            if (stored != null) {
                dropped.remove(stored.name());
                if (!typeOf(column).equals(stored.type().copy(true))) {
                    retyped.add(column);
                }
            }
        }
    }

    boolean changesShape() {
        return newKey
                || beginsHistory()
                || !dropped.isEmpty()
                || hasRetyped()
                || loaded.stream()
                        .anyMatch(
                                column ->
                                        table.column(column.name()).isEmpty()
                                                || isRespelled(column));
    }

    boolean beginsHistory() {
        return merge.table.keepsHistory();
    }

    /** If so, stored values may have been cleared, and every row that stays must be written. */
    boolean hasRetyped() {
        return !retyped.isEmpty();
    }

    long liveRowsBefore() {
        return liveBefore;
    }

    /** The live rows that the new key cannot tell apart, and that went before the merge. */
    long removedRows() {
        return removed;
    }

    /**
     * A loaded column's type in the table. A wider one stays if the warehouse stores both alike.
     */
    LogicalType typeOf(Column column) {
        return table.column(column.name())
                .filter(
                        stored ->
                                !stored.isNested()
                                        && stored.nativeType().equals(column.nativeType()))
                .flatMap(stored -> Widening.common(stored.type(), column.type()))
                .orElse(column.type());
    }

    /**
     * Makes all changes of the table's definition, which DuckDB allows only before any of its rows.
     *
     * @param additions adds the columns that the table lacks
     */
    void alter(Alteration alteration, ScratchTable scratch, Runnable additions) {
        if (!name.isStandIn()) {
            liveBefore =
                    session.number(
                            "SELECT count(*) FROM "
                                    + session.sql(name)
                                    + " t WHERE "
                                    + (table.marksDeletes() ? "NOT " + DELETED : "TRUE"));
        }
        refuseToLoseDeletedRows();
        Map<Column, String> kept = new HashMap<>();
        for (Column column : retyped) {
            rowsToConvert(alteration, column, scratch).ifPresent(rows -> kept.put(column, rows));
        }
        alteration.unhindered(
                () -> {
                    dropConstraints(alteration);
                    changeColumns(alteration, kept);
                    additions.run();
                    alteration.stamp();
                });
    }

    private void dropConstraints(Alteration alteration) {
        if (newKey || beginsHistory() || hasRetypedKey()) {
            alteration.dropPrimaryKey();
        }
        Set<String> filled =
                loaded.stream().map(Column::name).map(table::spelling).collect(Collectors.toSet());
        for (Column column : table.dataColumns()) {
            boolean freed =
                    table.key().contains(column.name()) ? newKey : filled.contains(column.name());
            if (freed && !column.type().isNullable()) {
                alteration.allowNull(column.name());
            }
        }
    }

    /**
     * @param kept the rows whose values are cast, for each retyped column that has any
     */
    private void changeColumns(Alteration alteration, Map<Column, String> kept) {
        dropped.forEach(alteration::dropColumn);
        for (Column column : retyped) {
            alteration.convert(
                    table.requireColumn(column.name()), typeOf(column), kept.get(column));
        }
        for (Column column : loaded) {
            if (isRespelled(column)) {
                alteration.renameColumn(table.spelling(column.name()), column.name());
            }
        }
    }

    private boolean isRespelled(Column column) {
        return !table.spelling(column.name()).equals(column.name());
    }

    /** Removes the rows that the merge could not match, or must not keep. */
    void clearRows(Alteration alteration) {
        String rows = session.sql(name) + " t";
        if (table.marksDeletes() && merge.isRebuild()) {
            alteration.allowChanges();
            session.execute("DELETE FROM " + rows + " WHERE " + DELETED);
        } else if (table.marksDeletes() && beginsHistory()) {
            endDeletedRows(session, name);
        }
        if (!merge.key().isEmpty() && (newKey || hasRetypedKey())) {
            alteration.allowChanges();
            removed =
                    session.execute(
                            "DELETE FROM "
                                    + rows
                                    + " WHERE "
                                    + withoutAKeyOfTheirOwn(name, merge.key()));
        }
    }

    /** In a history that begins, a soft-deleted row is a version that ended when it was deleted. */
    static void endDeletedRows(Session session, TableName table) {
        session.alter(table).allowChanges();
        session.execute(
                String.format(
                        "UPDATE %s t SET %s = %4$s, %s = %4$s WHERE %5$s",
                        session.sql(table),
                        quote(Bookkeeping.START_AT),
                        quote(Bookkeeping.END_AT),
                        quote(Bookkeeping.DELETED_AT),
                        DELETED));
    }

    private boolean hasRetypedKey() {
        return retyped.stream().anyMatch(column -> merge.key().contains(column.name()));
    }

    private boolean keepsDeletedRows() {
        return table.marksDeletes() && !merge.isRebuild();
    }

    private void refuseToLoseDeletedRows() {
        if (!newKey || merge.key().isEmpty() || !keepsDeletedRows()) {
            return;
        }
        String misfits =
                storedKey().map(key -> withoutAKeyOfTheirOwn(name.original(), key)).orElse("TRUE");
        long count =
                session.number(
                        String.format(
                                "SELECT count(*) FROM %s t WHERE %s AND (%s)",
                                session.sql(name.original()), DELETED, misfits));
        if (count > 0) {
            throw invalid(
                            "Under the new key (%s), %,d of the soft-deleted rows of %s would have no key of their own. Nothing was changed.",
                            String.join(", ", merge.key()), count, name)
                    .withRemedy(Remedy.REMOVE_DELETED_ROWS);
        }
    }

    /**
     * The condition for the rows whose values are cast to a column's new type; empty if none need
     * be.
     */
    private Optional<String> rowsToConvert(
            Alteration alteration, Column column, ScratchTable scratch) {
        Column stored = table.requireColumn(column.name());
        if (merge.key().contains(column.name())) {
            if (alteration.survives(stored, typeOf(column), "TRUE")) {
                return Optional.of("TRUE");
            }
            boolean annotated =
                    table.dataColumns().stream()
                            .anyMatch(
                                    other ->
                                            !table.isMadeByLoads(other.name())
                                                    && scratch.type().getFieldIndex(other.name())
                                                            < 0
                                                    && alteration.hasValues(other, "TRUE"));
            if (annotated || alteration.hasValues(stored, unwrittenRows(scratch))) {
                throw invalid(
                                "%s has rows that a full refresh keeps or matches, and not all values of their key column '%s' fit its new type %s as they are. Nothing was changed. Correct or delete those rows with the warehouse's own client, and load again.",
                                name, stored.name(), column.type())
                        .withColumn(stored.name());
            }
            return Optional.empty();
        }
        String rows = unwrittenRows(scratch);
        if (rows.equals("FALSE") || !alteration.hasValues(stored, rows)) {
            return Optional.empty();
        } else if (!alteration.survives(stored, typeOf(column), rows)) {
            throw invalid(
                            "The soft-deleted rows of %s, or those about to be, have values in column '%s' that the new type %s cannot hold as they are. Nothing was changed.",
                            name, stored.name(), column.type())
                    .withRemedy(Remedy.RENAME_STORED_COLUMN)
                    .withColumn(stored.name());
        }
        return Optional.of(rows);
    }

    /**
     * The condition for the rows that will stay in the table although the load does not write them.
     */
    private String unwrittenRows(ScratchTable scratch) {
        String deleted = keepsDeletedRows() ? DELETED : "FALSE";
        Optional<List<String>> key = storedKey();
        // A rehearsal has too few rows to tell which are gone.
        if (merge.isRebuild()
                || name.isStandIn()
                || key.isEmpty()
                || !(merge.table.hasSoftDeletes()
                        || merge.roles.aliveOnlyFlag != null
                        || merge.removal.spared != null)) {
            return deleted;
        } else if (merge.key().isEmpty()) {
            return "TRUE";
        }
        // As text, since the key's type may be changing too.
        String sameKey =
                IntStream.range(0, merge.key().size())
                        .mapToObj(
                                i ->
                                        RowReader.asText("t." + quote(key.get().get(i)))
                                                + " = "
                                                + RowReader.asText(
                                                        "s." + quote(merge.key().get(i))))
                        .collect(joining(" AND "));
        return String.format(
                "%s OR NOT EXISTS (SELECT 1 FROM %s s WHERE %s AND NOT %s AND NOT %s)",
                deleted,
                session.sql(scratch.name()),
                sameKey,
                MergeSql.flagged(merge.roles.aliveOnlyFlag),
                MergeSql.flagged(merge.roles.deleteFlag));
    }

    /** The new key as the table spells it, if it has those columns. */
    private Optional<List<String>> storedKey() {
        List<String> key =
                merge.key().stream()
                        .flatMap(column -> table.column(column).stream())
                        .map(Column::name)
                        .collect(Collectors.toList());
        return key.size() == merge.key().size() ? Optional.of(key) : Optional.empty();
    }

    private String withoutAKeyOfTheirOwn(TableName within, List<String> key) {
        return String.format(
                "%s OR EXISTS (SELECT 1 FROM (SELECT %s FROM %s GROUP BY %2$s HAVING count(*) > 1) AS shared WHERE %s)",
                key.stream()
                        .map(column -> "t." + quote(column) + " IS NULL")
                        .collect(joining(" OR ")),
                quoteAll(key),
                session.sql(within),
                key.stream()
                        .map(column -> "shared." + quote(column) + " = t." + quote(column))
                        .collect(joining(" AND ")));
    }
}
