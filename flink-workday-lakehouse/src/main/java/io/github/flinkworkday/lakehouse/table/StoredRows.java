package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.commit.ScopeSql;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Fills a table's mirror, which starts out empty, with as little of the table as a piece of work
 * needs.
 */
final class StoredRows {
    /** The file and position of each row that a tracked mirror was given. */
    static final String LOADED = TableName.OWN_PREFIX + "loaded";

    private static final String PLACE = Mirror.FILE + ", " + Mirror.POSITION;
    private static final List<String> LIVENESS = List.of(Tables.DELETED_AT, Tables.END_AT);

    private final LakeTable lake;
    private final Session session;

    /** Null if there is no table yet. */
    private final @Nullable StoredTable table;

    /**
     * @param tracked whether a commit replaces only the rows that are loaded here. Otherwise the
     *     mirror becomes the whole table.
     */
    StoredRows(LakeTable lake, boolean tracked) {
        this.lake = lake;
        this.session = lake.mirror.session;
        lake.mirror.drop();
        if (lake.version.exists()) {
            lake.mirror.create(lake.version.columns(), lake.notes, tracked);
        }
        this.table = lake.version.exists() ? lake.mirror.table() : null;
        session.execute(
                "CREATE OR REPLACE TEMPORARY TABLE %s (%s INTEGER, %s BIGINT)"
                        .formatted(LOADED, Mirror.FILE, Mirror.POSITION));
    }

    /** One row of NULLs, which answers whether there are any. */
    void addWitness() throws IOException {
        if (lake.hasRows()) {
            session.execute("INSERT INTO %s DEFAULT VALUES".formatted(lake.mirror.sql()));
        }
    }

    /**
     * Takes the key of a merge for that of a table that no load has committed to, since a lake
     * stores none. All rows must be here, and must keep to it.
     */
    void adoptKey(List<String> key) {
        List<String> stored = columns(key.stream()).stream().map(Column::name).toList();
        if (table != null && !key.isEmpty() && stored.size() == key.size()) {
            session.tables().setKey(table, stored);
        }
    }

    void addAll() throws IOException {
        if (table != null) {
            add(lake.version.files(), Mirror.columnsOf(table), "");
            if (table.column(Mirror.FILE).isPresent()) {
                session.execute(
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
    void addReached(List<Scope> scopes, List<String> key, @Nullable ScratchTable staged)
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
            reached.add(ScopeSql.of(scope, table, session.dialect()));
        }
        if (!key.isEmpty()) {
            reached.add(
                    "EXISTS (SELECT 1 FROM %s s WHERE %s)"
                            .formatted(
                                    session.sql(requireNonNull(staged).name()),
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
                        session.execute(
                                "INSERT INTO %s SELECT %s FROM (%s) t WHERE %s"
                                        .formatted(LOADED, PLACE, rows, reached)));
        Set<Integer> hit =
                new HashSet<>(
                        session.query(
                                "SELECT DISTINCT %s FROM %s".formatted(Mirror.FILE, LOADED),
                                row -> row.getInt(1)));
        add(
                lake.version.files().stream()
                        .filter(file -> hit.contains(lake.files.numberOf(file)))
                        .toList(),
                Mirror.columnsOf(table),
                "SEMI JOIN %s USING (%s)".formatted(LOADED, PLACE));
    }

    private List<Column> columns(Stream<String> names) {
        return names.flatMap(
                        name ->
                                Stream.ofNullable(table)
                                        .flatMap(stored -> stored.column(name).stream()))
                .distinct()
                .toList();
    }

    private void add(List<StoredFile> files, List<Column> columns, String join) {
        if (table == null) {
            return;
        }
        List<String> values =
                new ArrayList<>(columns.stream().map(column -> quote(column.name())).toList());
        if (table.column(Mirror.FILE).isPresent()) {
            values.add(PLACE);
            columns.stream()
                    .filter(column -> column.name().equals(Tables.LOADED_AT))
                    .forEach(column -> values.add(Tables.LOADED_AT + " AS " + Mirror.STORED_AT));
        }
        lake.files.scan(
                lake.version,
                files,
                lake.version.schema(),
                columns,
                rows ->
                        session.execute(
                                "INSERT INTO %s BY NAME SELECT %s FROM (%s) s %s"
                                        .formatted(
                                                lake.mirror.sql(),
                                                String.join(", ", values),
                                                rows,
                                                join)));
    }
}
