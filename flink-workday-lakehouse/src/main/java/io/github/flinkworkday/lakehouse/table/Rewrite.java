package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.incremental.mirror.MirroredTable;
import io.github.flinkworkday.incremental.mirror.StoredBookmark;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/**
 * Turns what was done to a mirror into files. A large file that lost rows is copied without them.
 * New and changed rows are sorted into files of their own, so rows that change often stay in small
 * ones. Those take in the rows of other small files, unless the commit can be a plain append.
 */
final class Rewrite {

    /** These two are of rows as text, and matter only for wide ones. */
    private static final long BYTES_IN_A_FILE = 512 << 20;

    private static final long BYTES_IN_A_GROUP = 32 << 20;
    private static final long LARGEST_SMALL_FILE = 32 << 20;
    private static final int BYTES_OF_ANY_VALUE = 8;

    /** Joining fewer is not worth a commit of its own, unless they make a large file. */
    private static final int FEWEST_FILES_TO_JOIN = 4;

    private static final String STAYING = TableName.OWN_PREFIX + "staying";
    private static final String GONE = TableName.OWN_PREFIX + "gone";
    private static final String SORTED = TableName.OWN_PREFIX + "sorted";

    /**
     * @param order the columns to sort by
     * @param renames the new names of stored columns
     */
    record Rules(List<String> order, Map<String, String> renames) {
        static Rules inOrderOf(List<String> columns) {
            return new Rules(columns, Map.of());
        }
    }

    final List<StoredFile> removed = new ArrayList<>();
    final List<NewFile> added = new ArrayList<>();
    final MirroredTable table;

    private final LakeTable lake;
    private final Mirror mirror;
    private final Rules rules;
    private final List<Column> columns;
    private final String fresh;
    private final Map<Integer, Long> lost = new HashMap<>();
    private final List<StoredFile> pooled = new ArrayList<>();
    private final List<StoredFile> copied = new ArrayList<>();
    private final List<StoredFile> joinedLater = new ArrayList<>();
    private final boolean isPart;
    private final boolean stamped;
    private final long rowsPerFile;
    private final long freshRows;
    private long pooledRows;

    /** Decides, and writes nothing yet. */
    Rewrite(LakeTable lake, Rules rules) throws IOException {
        this.lake = lake;
        this.mirror = lake.mirror;
        this.rules = rules;
        this.rowsPerFile = lake.address.rowsPerFile();
        this.table = lake.mirror.table();
        this.columns = RowOrigin.otherColumns(table);
        this.isPart = table.column(RowOrigin.FILE).isPresent();
        this.stamped = table.column(Bookkeeping.LOADED_AT).isPresent();
        String changed =
                !isPart
                        ? "TRUE"
                        : "(%s IS NULL OR %s IS DISTINCT FROM %s)"
                                .formatted(
                                        RowOrigin.FILE,
                                        stamped ? Bookkeeping.LOADED_AT : "NULL",
                                        RowOrigin.STORED_AT);
        this.fresh = mirror.sql() + " t WHERE " + changed;
        this.freshRows = mirror.number("SELECT count(*) FROM " + fresh);
        this.pooledRows = freshRows;
        if (isPart) {
            mirror.execute(
                    "CREATE OR REPLACE TEMPORARY TABLE %s AS FROM %s EXCEPT SELECT %s, %s FROM %s WHERE NOT %s"
                            .formatted(
                                    GONE,
                                    StoredRows.LOADED,
                                    RowOrigin.FILE,
                                    RowOrigin.POSITION,
                                    mirror.sql(),
                                    changed));
            mirror.texts("SELECT %s, count(*) FROM %s GROUP BY 1".formatted(RowOrigin.FILE, GONE))
                    .forEach(
                            row -> lost.put(Integer.valueOf(row.get(0)), Long.valueOf(row.get(1))));
            chooseFiles();
        } else {
            removed.addAll(lake.version.files());
        }
    }

    private void chooseFiles() throws IOException {
        List<StoredFile> small = new ArrayList<>();
        for (StoredFile file : lake.version.files()) {
            if (rowsLeftIn(file) < file.liveRows()) {
                take(file);
            } else if (isSmall(file)) {
                small.add(file);
            }
        }
        small.sort(Comparator.comparingLong(StoredFile::liveRows));
        List<StoredFile> neighbours = new ArrayList<>();
        long rows = pooledRows;
        for (StoredFile file : small) {
            // A row moves only into a file half as large again, so it moves seldom, and few small
            // files remain.
            if (rows > 0
                    && rows < rowsPerFile
                    && file.liveRows() <= Math.max(2 * rows, rowsPerFile / 100)) {
                neighbours.add(file);
                rows += file.liveRows();
            }
        }
        if (!removed.isEmpty()) {
            neighbours.forEach(this::take);
        } else if (neighbours.size() + 1 >= FEWEST_FILES_TO_JOIN || rows >= rowsPerFile / 2) {
            joinedLater.addAll(neighbours);
        }
    }

    /**
     * Also joins these files, where they are small, and copies them where rows are marked deleted.
     */
    void join(Predicate<StoredFile> chosen) throws IOException {
        List<StoredFile> files =
                lake.version.files().stream()
                        .filter(chosen)
                        .filter(file -> isSmall(file) || file.deleted().length > 0)
                        .toList();
        if (files.size() > 1 || files.stream().anyMatch(file -> file.deleted().length > 0)) {
            files.forEach(this::take);
        }
    }

    /** The names of the files that are worth joining after this append, its own included. */
    Set<String> filesToJoin() {
        Set<String> names = new HashSet<>();
        if (!joinedLater.isEmpty()) {
            joinedLater.forEach(file -> names.add(Storage.nameOf(file.location())));
            added.forEach(file -> names.add(Storage.nameOf(file.location())));
        }
        return names;
    }

    private void take(StoredFile file) {
        removed.add(file);
        if (isSmall(file)) {
            pooled.add(file);
            pooledRows += rowsLeftIn(file);
        } else {
            copied.add(file);
        }
    }

    private long rowsLeftIn(StoredFile file) {
        return file.liveRows() - lost.getOrDefault(lake.files.numberOf(file), 0L);
    }

    private boolean isSmall(StoredFile file) {
        long left = rowsLeftIn(file);
        return left < rowsPerFile / 2
                && (double) file.bytes() * left / Math.max(1, file.rows()) < LARGEST_SMALL_FILE;
    }

    /**
     * The columns as the table is to store them. One that is stored in a type that new columns
     * don't get keeps it, unless loads fill it and all files are written again.
     */
    RowType storedColumns() {
        Format format = lake.address.format();
        StoredBookmark bookmark = table.bookmark();
        Map<String, String> renames = lake.asStored(rules.renames);
        Map<String, LogicalType> stored = new HashMap<>();
        for (RowType.RowField field : lake.version.columns().getFields()) {
            stored.put(renames.getOrDefault(field.getName(), field.getName()), field.getType());
        }
        List<RowType.RowField> fields = new ArrayList<>();
        for (Column column : columns) {
            LogicalType before = stored.get(column.name());
            boolean mayStay = isPart || bookmark.type(column.name()).isEmpty();
            fields.add(
                    new RowType.RowField(
                            column.name(),
                            before != null
                                            && mayStay
                                            && LakeTypes.isFor(before, column.type(), format)
                                    ? before
                                    : LakeTypes.storedAs(column.type(), format)));
        }
        return new RowType(fields);
    }

    /** Of the rows that the table will have. To be asked before they are written. */
    RowWitness witness() throws IOException {
        if (!stamped) {
            return RowWitness.NONE;
        } else if (changesNoFile()) {
            return lake.notes.witness();
        } else if (freshRows > 0) {
            return RowWitness.of(mirror, fresh).withoutCount();
        } else if (!isPart) {
            return RowWitness.of(mirror, fresh);
        }
        mirror.execute(
                "CREATE OR REPLACE TEMPORARY TABLE %s (%s TIMESTAMPTZ)"
                        .formatted(STAYING, Bookkeeping.LOADED_AT));
        lake.files.scan(
                lake.version,
                lake.version.files(),
                lake.version.schema(),
                List.of(table.column(Bookkeeping.LOADED_AT).orElseThrow()),
                rows -> mirror.execute("INSERT INTO %s %s".formatted(STAYING, kept(rows))));
        RowWitness witness = RowWitness.of(mirror, STAYING);
        mirror.execute("DROP TABLE " + STAYING);
        return witness;
    }

    private static String kept(String rows) {
        return "SELECT * EXCLUDE (%s, %s) FROM (%s) s ANTI JOIN %s USING (%1$s, %2$s)"
                .formatted(RowOrigin.FILE, RowOrigin.POSITION, rows, GONE);
    }

    boolean changesNoFile() {
        return removed.isEmpty() && pooledRows == 0;
    }

    /** Whether the table will have a row. */
    boolean leavesRows() throws IOException {
        Set<StoredFile> going = new HashSet<>(removed);
        return pooledRows > 0
                || !copied.isEmpty()
                || lake.version.files().stream()
                        .anyMatch(file -> file.liveRows() > 0 && !going.contains(file));
    }

    void write(Change change) throws IOException {
        lake.files.scan(
                lake.version,
                pooled,
                change.schema(),
                columns,
                rows ->
                        mirror.execute(
                                "INSERT INTO %s BY NAME %s".formatted(mirror.sql(), kept(rows))));
        lake.files.forget(pooled);
        for (StoredFile file : copied) {
            List<String> query = new ArrayList<>();
            lake.files.scan(lake.version, List.of(file), change.schema(), columns, query::add);
            String rows = kept(query.get(0));
            added.add(
                    lake.files.write(
                            lake.version.storage().io(),
                            change,
                            rows,
                            rowsInAGroup(rowBytes(query.get(0)))));
            lake.files.forget(List.of(file));
        }
        if (pooledRows > 0) {
            writePool(change);
        }
    }

    private void writePool(Change change) throws IOException {
        String rows =
                "SELECT %s FROM %s"
                        .formatted(quoteAll(columns.stream().map(Column::name).toList()), fresh);
        long rowBytes = rowBytes(rows);
        List<String> order =
                rules.order.stream()
                        .flatMap(name -> table.column(name).stream())
                        .filter(column -> !column.isNested())
                        .map(Column::name)
                        .toList();
        String sorted = order.isEmpty() ? rows : rows + " ORDER BY " + quoteAll(order);
        long count =
                (pooledRows - 1) / Math.max(1, Math.min(rowsPerFile, BYTES_IN_A_FILE / rowBytes))
                        + 1;
        if (count == 1) {
            added.add(
                    lake.files.write(
                            lake.version.storage().io(), change, sorted, rowsInAGroup(rowBytes)));
            return;
        }
        mirror.execute("CREATE OR REPLACE TEMPORARY TABLE %s AS %s".formatted(SORTED, sorted));
        for (long i = 0; i < count; i++) {
            String part =
                    "FROM %s WHERE rowid >= %s AND rowid < %s"
                            .formatted(
                                    SORTED, pooledRows * i / count, pooledRows * (i + 1) / count);
            added.add(
                    lake.files.write(
                            lake.version.storage().io(), change, part, rowsInAGroup(rowBytes)));
        }
        mirror.execute("DROP TABLE " + SORTED);
    }

    /** Column by column, since DuckDB needs far more memory to make one text of a wide row. */
    private long rowBytes(String rows) {
        String lengths =
                columns.stream()
                        .map(
                                column ->
                                        "avg(strlen(CAST(%s AS VARCHAR)))"
                                                .formatted(quote(column.name())))
                        .collect(joining(", "));
        return (long) BYTES_OF_ANY_VALUE * columns.size()
                + mirror.number(
                        "SELECT CAST(list_sum([0, %s]) AS BIGINT) FROM (FROM (%s) LIMIT 200)"
                                .formatted(lengths, rows));
    }

    private long rowsInAGroup(long rowBytes) {
        return Math.max(1, Math.min(rowsPerFile / 2, BYTES_IN_A_GROUP / rowBytes));
    }
}
