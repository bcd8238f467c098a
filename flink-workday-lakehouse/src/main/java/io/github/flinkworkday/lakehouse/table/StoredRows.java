package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.UnseenRows;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.incremental.mirror.MirroredTable;
import io.github.flinkworkday.incremental.mirror.StoredBookmark;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Fills a table's mirror, which starts out empty, with as little of the table as a piece of work
 * needs.
 */
final class StoredRows {
    /** The file and position of each row that a mirror of a {@link #part} was given. */
    static final String LOADED = TableName.OWN_PREFIX + "loaded";

    private static final String PLACE = RowOrigin.FILE + ", " + RowOrigin.POSITION;
    private static final List<String> LIVENESS =
            List.of(Bookkeeping.DELETED_AT, Bookkeeping.END_AT);

    private final LakeTable lake;
    private final Mirror mirror;

    /** Null if there is no table yet. */
    private final @Nullable MirroredTable table;

    private StoredRows(LakeTable lake, List<RowType.RowField> origin) {
        this.lake = lake;
        this.mirror = lake.mirror;
        if (!lake.version.exists()) {
            mirror.clear();
        }
        this.table = lake.version.exists() ? create(lake, origin) : null;
        mirror.execute(
                "CREATE OR REPLACE TEMPORARY TABLE %s (%s INTEGER, %s BIGINT)"
                        .formatted(LOADED, RowOrigin.FILE, RowOrigin.POSITION));
    }

    /** A commit then replaces only the rows that are added here. */
    static StoredRows part(LakeTable lake) {
        return new StoredRows(lake, RowOrigin.COLUMNS);
    }

    /** A commit then makes the mirror's rows the whole table. */
    static StoredRows whole(LakeTable lake) {
        return new StoredRows(lake, List.of());
    }

    private static MirroredTable create(LakeTable lake, List<RowType.RowField> origin) {
        StoredBookmark bookmark = lake.notes.bookmark();
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField field : lake.version.columns().getFields()) {
            fields.add(
                    new RowType.RowField(
                            field.getName(), typeOf(field, bookmark, lake.address.format())));
        }
        fields.addAll(origin);
        return lake.mirror.create(new RowType(fields), bookmark);
    }

    /** The remembered type is the finer, and holds while no one has altered the column. */
    static LogicalType typeOf(RowType.RowField stored, StoredBookmark bookmark, Format format) {
        return bookmark.type(stored.getName())
                .filter(type -> LakeTypes.isFor(stored.getType(), type, format))
                .orElse(stored.getType());
    }

    /** The totals of the rows that have not been added. */
    UnseenRows unseen() throws IOException {
        if (table == null) {
            return UnseenRows.NONE;
        }
        long count = lake.rows() - mirror.number("SELECT count(*) FROM " + mirror.sql());
        List<StoredFile> files = lake.version.files();
        Optional<Column> end = table.endColumn();
        return new UnseenRows(count, () -> end.isEmpty() ? count : liveUnseen(files, end.get()));
    }

    private long liveUnseen(List<StoredFile> files, Column end) {
        String query = "SELECT count(*) FROM (%s) s ANTI JOIN %s USING (%s) WHERE s.%s IS NULL";
        LongAdder live = new LongAdder();
        lake.files.scan(
                lake.version,
                files,
                lake.version.schema(),
                List.of(end),
                rows ->
                        live.add(
                                mirror.number(
                                        query.formatted(rows, LOADED, PLACE, quote(end.name())))));
        return live.sum();
    }

    /**
     * Takes the key of a merge for that of a table that no load has committed to, since a lake
     * stores none. All rows must be here, and must keep to it.
     */
    void adoptKey(List<String> key) {
        List<String> stored = columns(key.stream()).stream().map(Column::name).toList();
        if (table != null && !key.isEmpty() && stored.size() == key.size()) {
            table.setKey(stored);
        }
    }

    void addAll() throws IOException {
        if (table != null) {
            add(lake.version.files(), RowOrigin.otherColumns(table), "");
            if (table.column(RowOrigin.FILE).isPresent()) {
                mirror.execute(
                        "INSERT INTO %s SELECT %s FROM %s"
                                .formatted(LOADED, PLACE, lake.mirror.sql()));
            }
        }
    }

    /**
     * All rows that are not there yet, with only these columns and those that say whether a row is
     * live.
     */
    void addOutlines(List<String> names) throws IOException {
        add(
                lake.version.files(),
                columns(Stream.concat(names.stream(), LIVENESS.stream())),
                "ANTI JOIN %s USING (%s)".formatted(LOADED, PLACE));
    }

    /** The rows that have the key of a staged one, or lie in one of the scopes. */
    void addReached(List<Scope> scopes, List<String> key, @Nullable Staged staged)
            throws IOException {
        List<String> names =
                Stream.concat(
                                key.stream(),
                                scopes.stream().flatMap(scope -> scope.columns.stream()))
                        .toList();
        if (table == null || (key.isEmpty() && scopes.isEmpty())) {
            return;
        } else if (scopes.stream().anyMatch(scope -> scope.kind == Scope.Kind.ALL)
                || names.stream().anyMatch(name -> table.column(name).isEmpty())) {
            addAll();
            return;
        }
        StringJoiner reached = new StringJoiner(" OR ");
        for (Scope scope : scopes) {
            reached.add(table.condition(scope));
        }
        if (!key.isEmpty()) {
            reached.add(
                    "EXISTS (SELECT 1 FROM %s s WHERE %s)"
                            .formatted(
                                    mirror.sql(requireNonNull(staged)),
                                    key.stream()
                                            .map(name -> "s.%s = t.%1$s".formatted(quote(name)))
                                            .collect(joining(" AND "))));
        }
        lake.files.scan(
                lake.version,
                lake.version.files(),
                lake.version.schema(),
                columns(names.stream()),
                rows ->
                        mirror.execute(
                                "INSERT INTO %s SELECT %s FROM (%s) t WHERE %s"
                                        .formatted(LOADED, PLACE, rows, reached)));
        Set<Integer> hit = new HashSet<>();
        mirror.texts("SELECT DISTINCT %s FROM %s".formatted(RowOrigin.FILE, LOADED))
                .forEach(row -> hit.add(Integer.valueOf(row.get(0))));
        add(
                lake.version.files().stream()
                        .filter(file -> hit.contains(lake.files.numberOf(file)))
                        .toList(),
                RowOrigin.otherColumns(table),
                "SEMI JOIN %s USING (%s)".formatted(LOADED, PLACE));
    }

    private List<Column> columns(Stream<String> names) {
        return table == null
                ? List.of()
                : names.map(table::column).flatMap(Optional::stream).distinct().toList();
    }

    private void add(List<StoredFile> files, List<Column> columns, String join) {
        if (table == null) {
            return;
        }
        List<String> values =
                new ArrayList<>(columns.stream().map(column -> quote(column.name())).toList());
        if (table.column(RowOrigin.FILE).isPresent()) {
            values.add(PLACE);
            columns.stream()
                    .filter(column -> column.name().equals(Bookkeeping.LOADED_AT))
                    .forEach(
                            column ->
                                    values.add(
                                            Bookkeeping.LOADED_AT + " AS " + RowOrigin.STORED_AT));
        }
        lake.files.scan(
                lake.version,
                files,
                lake.version.schema(),
                columns,
                rows ->
                        mirror.execute(
                                "INSERT INTO %s BY NAME SELECT %s FROM (%s) s %s"
                                        .formatted(
                                                lake.mirror.sql(),
                                                String.join(", ", values),
                                                rows,
                                                join)));
    }
}
