package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableReader;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;

/** Reads lake tables for Flink SQL, by the code that reads stored rows for a merge. */
@Internal
public final class LakeReader implements TableReader {
    private final LakeAddress address;

    public LakeReader(Address address) {
        this.address = LakeAddress.of(address);
    }

    @Override
    public List<String> schemas() {
        return Libraries.call(
                address,
                () -> {
                    try (LakeCatalog catalog = LakeTable.catalogOf(address)) {
                        return catalog.schemas();
                    }
                });
    }

    @Override
    public List<String> tablesIn(String schema) {
        return Libraries.call(address, () -> listTables(schema));
    }

    private List<String> listTables(String schema) throws IOException {
        try (LakeCatalog catalog = LakeTable.catalogOf(address)) {
            return catalog.namesIn(schema).stream()
                    .filter(name -> isTable(catalog, name))
                    .map(TableName::name)
                    .toList();
        }
    }

    /** A table that can't be opened is listed, and a query of it says why. */
    private boolean isTable(LakeCatalog catalog, TableName name) {
        try {
            return Libraries.call(address, () -> catalog.newest(name).exists());
        } catch (IncrementalLoadException e) {
            if (e.getKind().isTransient()) {
                throw e;
            }
            return true;
        }
    }

    @Override
    public Optional<RowType> columns(TableName table) {
        return Libraries.call(
                address,
                () -> {
                    try (LakeTable lake = LakeTable.open(address, table)) {
                        return lake.version.exists()
                                ? Optional.of(Column.rowType(mirrorColumns(lake)))
                                : Optional.empty();
                    }
                });
    }

    @Override
    public CloseableIterator<RowData> rows(TableName table, RowType columns) {
        return Libraries.call(
                address,
                () -> {
                    LakeTable lake = LakeTable.open(address, table);
                    try {
                        return new Rows(lake, select(lake, columns));
                    } catch (IOException | RuntimeException e) {
                        lake.close();
                        throw e;
                    }
                });
    }

    /** Creates the mirror's table, empty, to learn the columns as DuckDB and Flink have them. */
    private static List<Column> mirrorColumns(LakeTable lake) {
        StoredRows.whole(lake);
        return RowOrigin.otherColumns(lake.mirror.table());
    }

    private static List<Column> select(LakeTable lake, RowType wanted) {
        if (lake.version.exists()) {
            List<Column> all = mirrorColumns(lake);
            List<RowType.RowField> fields = Column.rowType(all).getFields();
            if (fields.containsAll(wanted.getFields())) {
                return wanted.getFields().stream().map(fields::indexOf).map(all::get).toList();
            }
        }
        throw new IncrementalLoadException(
                Kind.BUSY,
                "The columns of %s have changed since the script first used it. Run it again."
                        .formatted(lake.name));
    }

    /** Passes the files through the mirror a few at a time, so that no table is too large. */
    private static final class Rows implements CloseableIterator<RowData> {
        private static final long ROWS_IN_A_BATCH = 100_000;

        private final LakeTable lake;
        private final List<Column> columns;
        private final Deque<StoredFile> unread;
        private final String batchTable;
        private CloseableIterator<RowData> batch = CloseableIterator.empty();

        Rows(LakeTable lake, List<Column> columns) throws IOException {
            this.lake = lake;
            this.columns = columns;
            this.unread = new ArrayDeque<>(lake.version.files());
            this.batchTable = lake.mirror.sql(lake.name.sibling(TableName.OWN_PREFIX + "batch"));
        }

        @Override
        public boolean hasNext() {
            while (!batch.hasNext() && !unread.isEmpty()) {
                Libraries.run(lake.address, this::openNextBatch);
            }
            return batch.hasNext();
        }

        @Override
        public RowData next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return batch.next();
        }

        private void openNextBatch() throws Exception {
            List<StoredFile> files = new ArrayList<>();
            long rows = 0;
            while (rows < ROWS_IN_A_BATCH && !unread.isEmpty()) {
                rows += unread.element().rows();
                files.add(unread.remove());
            }
            batch.close();
            lake.mirror.execute("DROP TABLE IF EXISTS " + batchTable);
            lake.files.scan(lake.version, files, lake.version.schema(), columns, this::addToBatch);
            lake.files.forget(files);
            batch = lake.mirror.scan(columns, batchTable);
        }

        private void addToBatch(String query) {
            lake.mirror.execute(
                    "CREATE TABLE IF NOT EXISTS %s AS SELECT * FROM (%s) LIMIT 0"
                            .formatted(batchTable, query));
            lake.mirror.execute("INSERT INTO %s %s".formatted(batchTable, query));
        }

        @Override
        public void close() throws Exception {
            try {
                batch.close();
            } finally {
                Libraries.run(lake.address, lake::close);
            }
        }
    }
}
