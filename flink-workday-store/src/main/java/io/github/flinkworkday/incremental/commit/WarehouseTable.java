package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.incremental.destination.UnseenRows;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** A table of a warehouse, through one session that it closes. */
@Internal
public class WarehouseTable implements OpenTable {
    final Session session;
    final TableName name;

    WarehouseTable(Session session, TableName name) {
        this.session = session;
        this.name = name;
    }

    public static TableState stateOf(
            Session session, TableName name, Marks marks, UnseenRows unseen) {
        StoredTable table = session.tables().find(name).orElse(null);
        if (table == null) {
            return TableState.NONE;
        }
        Map<String, LogicalType> loaded = new LinkedHashMap<>();
        Set<String> others = new HashSet<>();
        Set<String> typed = table.record().section(TableRecord.Section.TYPE).keySet();
        for (Column column : table.dataColumns()) {
            if (typed.contains(column.name())) {
                loaded.put(column.name(), column.type().copy(true));
            } else {
                others.add(column.name());
            }
        }
        boolean wasReset =
                marks.entry(Dataflow.DEFAULT)
                        .filter(entry -> entry.value() == null)
                        .map(entry -> entry.get("origin"))
                        .filter(Set.of("reset", "override")::contains)
                        .isPresent();
        Map<Trait, Boolean> traits = new EnumMap<>(Trait.class);
        traits.put(Trait.EXISTS, true);
        traits.put(Trait.HAS_ROWS, unseen.exist() || session.exists(session.sql(table.name())));
        traits.put(Trait.KEEPS_HISTORY, table.keepsHistory());
        traits.put(Trait.MARKS_DELETES, table.marksDeletes());
        traits.put(Trait.WAS_RESET, wasReset);
        traits.put(Trait.WAS_EMPTIED, !unseen.exist() && session.tables().wasEmptied(table));
        traits.put(Trait.LOADED_BY_SQL, table.record().hasLoad());
        traits.values().removeIf(holds -> !holds);
        return new TableState(
                traits.keySet(),
                loaded,
                others,
                marks.of(Dataflow.DEFAULT),
                table.record().properties());
    }

    @Override
    public TableState state() {
        return stateOf(session, name, IncrementLog.marksOf(session, name), UnseenRows.NONE);
    }

    @Override
    public StagedRows stage(RowType type, List<String> key) {
        return new StagedRows(
                session, name, ScratchTable.create(session, name.schema(), type, key));
    }

    @Override
    public Optional<Object> greatest(String columnName) {
        Optional<Column> found =
                session.tables().find(name).flatMap(table -> table.column(columnName));
        return found.flatMap(
                column ->
                        session.aggregate(
                                "max(" + quote(column.name()) + ")",
                                column.type(),
                                session.sql(name)));
    }

    @Override
    public List<List<Object>> distinct(List<String> names, int limit) {
        StoredTable table = session.tables().require(name);
        List<Column> columns =
                names.stream().map(table::requireColumn).collect(Collectors.toList());
        StringJoiner values = new StringJoiner(", ");
        StringJoiner order = new StringJoiner(", ");
        for (Column column : new LinkedHashSet<>(columns)) {
            String quoted = quote(column.name());
            values.add(session.dialect().ordered(quoted, column.type()) + " AS " + quoted);
            order.add("found." + quoted + " NULLS FIRST");
        }
        String from =
                String.format(
                        "(SELECT DISTINCT %s FROM %s t WHERE %s) AS found ORDER BY %s LIMIT %s",
                        values, session.sql(name), table.live(), order, limit);
        List<List<Object>> tuples = new ArrayList<>();
        for (Map<String, Object> row : session.select(columns, from)) {
            tuples.add(
                    columns.stream().map(Column::name).map(row::get).collect(Collectors.toList()));
        }
        return tuples;
    }

    @Override
    public void rehearse(RowType stagedType, Merge merge, Bookmark bookmark, List<RowData> sample) {
        WarehouseWriter.checkTarget(session, name);
        WarehouseWriter.checkCommit(session, name, merge, bookmark);
        List<Column> loaded = session.tables().columns(stagedType);
        loaded.removeIf(column -> merge.roles.helperColumns.contains(column.name()));
        // Without rows first, since a load too meets the faults of its columns before any row.
        if (!new Reshape(session, name, merge, loaded).isNeedless()) {
            Rehearsal.onStandIn(session, name, stagedType, merge, bookmark, List.of());
        }
        if (!sample.isEmpty()) {
            Rehearsal.onStandIn(session, name, stagedType, merge, bookmark, sample);
        }
    }

    @Override
    public long count() {
        return session.number(
                String.format(
                        "SELECT count(*) FROM %s t WHERE %s",
                        session.sql(name), session.tables().require(name).live()));
    }

    @Override
    public void close() {
        session.close();
    }
}
