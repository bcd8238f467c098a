package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static io.github.flinkworkday.incremental.warehouse.Sql.quoteAll;

/**
 * Turns what was done to a mirror into files. A large file that lost rows is copied without them.
 * New and changed rows are sorted into files of their own, together with the rows of small files,
 * so rows that change often stay in small ones.
 */
final class Rewrite {

    /** These two are of rows as text, and matter only for wide ones. */
    private static final long BYTES_IN_A_FILE = 512 << 20;

    private static final long BYTES_IN_A_GROUP = 32 << 20;
    private static final long LARGEST_SMALL_FILE = 32 << 20;
    private static final String GONE = TableName.OWN_PREFIX + "gone";
    private static final String SORTED = TableName.OWN_PREFIX + "sorted";

    /**
     * @param order the columns to sort by
     * @param renames the new names of stored columns
     * @param compacts whether to join all small files, and to commit even if there are none
     */
    record Rules(List<String> order, Map<String, String> renames, boolean compacts) {
        static Rules inOrderOf(List<String> columns) {
            return new Rules(columns, Map.of(), false);
        }
    }

    final List<StoredFile> removed = new ArrayList<>();
    final List<NewFile> added = new ArrayList<>();
    final StoredTable table;

    /** The greatest {@code _loaded_at} of the new and changed rows. */
    final @Nullable String newestRow;

    private final LakeTable lake;
    private final Session session;
    private final Rules rules;
    private final List<Column> columns;
    private final String fresh;
    private final Map<Integer, Long> lost = new HashMap<>();
    private final List<StoredFile> pooled = new ArrayList<>();
    private final List<StoredFile> copied = new ArrayList<>();
    private final long rowsPerFile;
    private long pooledRows;

    /** Decides, and writes nothing yet. */
    Rewrite(LakeTable lake, Rules rules) throws IOException {
        this.lake = lake;
        this.session = lake.mirror.session;
        this.rules = rules;
        this.rowsPerFile = lake.address.rowsPerFile();
        this.table = lake.mirror.table();
        this.columns = Mirror.columnsOf(table);
        boolean tracked = table.column(Mirror.FILE).isPresent();
        boolean stamped = table.column(Tables.LOADED_AT).isPresent();
        String changed =
                !tracked
                        ? "TRUE"
                        : "(%s IS NULL OR %s IS DISTINCT FROM %s)"
                                .formatted(
                                        Mirror.FILE,
                                        stamped ? Tables.LOADED_AT : "NULL",
                                        Mirror.STORED_AT);
        this.fresh = lake.mirror.sql() + " t WHERE " + changed;
        this.pooledRows = session.number("SELECT count(*) FROM " + fresh);
        this.newestRow =
                stamped
                        ? session.query(
                                        "SELECT CAST(max(%s) AS VARCHAR) FROM %s"
                                                .formatted(Tables.LOADED_AT, fresh),
                                        row -> Optional.ofNullable(row.getString(1)))
                                .get(0)
                                .orElse(null)
                        : null;
        if (tracked) {
            session.execute(
                    "CREATE OR REPLACE TEMPORARY TABLE %s AS FROM %s EXCEPT SELECT %s, %s FROM %s WHERE NOT %s"
                            .formatted(
                                    GONE,
                                    StoredRows.LOADED,
                                    Mirror.FILE,
                                    Mirror.POSITION,
                                    lake.mirror.sql(),
                                    changed));
            session.query(
                            "SELECT %s, count(*) FROM %s GROUP BY 1".formatted(Mirror.FILE, GONE),
                            row -> Map.entry(row.getInt(1), row.getLong(2)))
                    .forEach(file -> lost.put(file.getKey(), file.getValue()));
            chooseFiles();
        } else {
            removed.addAll(lake.version.files());
        }
    }

    private void chooseFiles() throws IOException {
        List<StoredFile> small = new ArrayList<>();
        for (StoredFile file : lake.version.files()) {
            long gone = lost.getOrDefault(lake.files.numberOf(file), 0L);
            long left = file.liveRows() - gone;
            boolean isSmall =
                    left < rowsPerFile / 2
                            && (double) file.bytes() * left / Math.max(1, file.rows())
                                    < LARGEST_SMALL_FILE;
            if (gone > 0 || (rules.compacts && file.deleted().length > 0)) {
                (isSmall ? pooled : copied).add(file);
                pooledRows += isSmall ? left : 0;
            } else if (isSmall) {
                small.add(file);
            }
        }
        small.sort(Comparator.comparingLong(StoredFile::liveRows));
        boolean joinsAll = rules.compacts && small.size() + pooled.size() > 1;
        for (StoredFile file : small) {
            // A row moves only into a file half as large again, so it moves seldom, and few small
            // files remain.
            if (joinsAll
                    || (pooledRows > 0
                            && pooledRows < rowsPerFile
                            && file.liveRows() <= Math.max(2 * pooledRows, rowsPerFile / 100))) {
                pooled.add(file);
                pooledRows += file.liveRows();
            }
        }
        removed.addAll(pooled);
        removed.addAll(copied);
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
        String kept =
                "SELECT * EXCLUDE (%s, %s) FROM (%%s) s ANTI JOIN %s USING (%1$s, %2$s)"
                        .formatted(Mirror.FILE, Mirror.POSITION, GONE);
        lake.files.scan(
                lake.version,
                pooled,
                change.schema(),
                columns,
                rows ->
                        session.execute(
                                "INSERT INTO %s BY NAME %s"
                                        .formatted(lake.mirror.sql(), kept.formatted(rows))));
        lake.files.forget(pooled);
        for (StoredFile file : copied) {
            List<String> query = new ArrayList<>();
            lake.files.scan(lake.version, List.of(file), change.schema(), columns, query::add);
            String rows = kept.formatted(query.get(0));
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
        session.execute("CREATE OR REPLACE TEMPORARY TABLE %s AS %s".formatted(SORTED, sorted));
        for (long i = 0; i < count; i++) {
            String part =
                    "FROM %s WHERE rowid >= %s AND rowid < %s"
                            .formatted(
                                    SORTED, pooledRows * i / count, pooledRows * (i + 1) / count);
            added.add(
                    lake.files.write(
                            lake.version.storage().io(), change, part, rowsInAGroup(rowBytes)));
        }
        session.execute("DROP TABLE " + SORTED);
    }

    private long rowBytes(String rows) {
        return 1
                + session.number(
                        "SELECT CAST(avg(strlen(CAST(%s AS VARCHAR))) AS BIGINT) FROM (FROM (%s) LIMIT 200) %1$s"
                                .formatted(TableName.OWN_PREFIX + "row", rows));
    }

    private long rowsInAGroup(long rowBytes) {
        return Math.max(1, Math.min(rowsPerFile / 2, BYTES_IN_A_GROUP / rowBytes));
    }
}
