package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.HiddenColumns;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.RowStream;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.Objects.requireNonNull;

/**
 * Drops and hashes columns of a stored table. The hashes are made here and joined in, so that the
 * secret never reaches the warehouse.
 */
final class ColumnHiding implements AutoCloseable {
    private static final RowType PAIR =
            RowType.of(
                    new LogicalType[] {VarCharType.STRING_TYPE, VarCharType.STRING_TYPE},
                    new String[] {"clear", "hashed"});

    private final Session session;
    private final StoredTable table;
    private final HiddenColumns hidden;
    private final Set<String> hashedBefore;
    private final Map<Column, ScratchTable> hashes = new LinkedHashMap<>();

    ColumnHiding(Session session, StoredTable table, HiddenColumns hidden) {
        this.session = session;
        this.table = table;
        this.hidden = hidden;
        this.hashedBefore =
                table.record()
                        .properties()
                        .getOrDefault(Eraser.HIDDEN, "")
                        .lines()
                        .collect(Collectors.toSet());
    }

    /** Stages each distinct value with its hash. */
    void hashValues() {
        for (Column column : present(hidden.hashed)) {
            if (!hashedBefore.contains(column.name())) {
                ScratchTable pairs = ScratchTable.create(session, table.name().schema(), PAIR);
                hashes.put(column, pairs);
                fill(pairs, column);
            }
        }
    }

    private void fill(ScratchTable pairs, Column column) {
        String query =
                String.format(
                        "SELECT DISTINCT CAST(%s AS text) FROM %s WHERE %1$s IS NOT NULL",
                        quote(column.name()), session.sql(table.name()));
        try (SinkWriter<RowData> writer = pairs.writer();
                RowStream values = session.dialect().stream(session, query)) {
            while (values.next()) {
                String clear = values.texts().get(0);
                String hash = hidden.hash.apply(Person.plainText(clear, column.type()));
                writer.write(
                        GenericRowData.of(
                                StringData.fromString(clear), StringData.fromString(hash)),
                        null);
            }
            writer.flush(/* endOfInput= */ true);
        } catch (IncrementalLoadException e) {
            throw e;
        } catch (Exception e) {
            throw new IncrementalLoadException(
                    Kind.FAILED,
                    "The values of column '"
                            + column.name()
                            + "' could not be hashed. Nothing was changed.",
                    e);
        }
    }

    /**
     * Columns change before rows do, since DuckDB alters no table that its transaction has updated.
     */
    void commit(Instant now, UnaryOperator<Map<String, String>> edit) {
        TableName name = table.name();
        TableRecord retyped = alterColumns();
        StoredTable altered = session.tables().find(name, retyped).orElseThrow();
        Instant time = retyped.nextCommitTime(now);
        TableRecord record = new ChangeTracking(session, name).discard(altered, time);
        session.alter(name).allowChanges();
        hashes.forEach(this::replaceValues);

        Set<String> hashed = new TreeSet<>(hashedBefore);
        hashed.addAll(Column.namesOf(hashes.keySet()));
        Map<String, String> properties = new HashMap<>(edit.apply(record.properties()));
        properties.put(Eraser.HIDDEN, String.join("\n", hashed));
        session.tables()
                .save(
                        name,
                        record.withOnly(Column.namesOf(altered.columns()), List.of())
                                .withProperties(properties)
                                .withCommitTime(time));
    }

    private TableRecord alterColumns() {
        Alteration alteration = session.alter(table.name());
        List<RowType.RowField> retyped = new ArrayList<>();
        present(hidden.dropped).forEach(column -> alteration.dropColumn(column.name()));
        for (Column column : hashes.keySet()) {
            alteration.changeType(column, VarCharType.STRING_TYPE, /* keepValues= */ true);
            retyped.add(new RowType.RowField(column.name(), VarCharType.STRING_TYPE));
        }
        for (Column column : present(hidden.narrowed.keySet())) {
            LogicalType left = requireNonNull(hidden.narrowed.get(column.name()));
            alteration.convert(column, left, "TRUE");
            retyped.add(new RowType.RowField(column.name(), left));
        }
        return table.record().withTypes(new RowType(retyped));
    }

    private void replaceValues(Column column, ScratchTable pairs) {
        session.execute(
                String.format(
                        "UPDATE %s t SET %s = s.hashed FROM %s s WHERE t.%2$s = s.clear",
                        session.sql(table.name()),
                        quote(column.name()),
                        session.sql(pairs.name())));
    }

    private List<Column> present(Collection<String> names) {
        return table.columns().stream()
                .filter(column -> names.contains(column.name()))
                .collect(Collectors.toList());
    }

    @Override
    public void close() {
        hashes.values().forEach(ScratchTable::close);
    }
}
