package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;
import io.github.flinkworkday.lakehouse.format.Retention;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;

import static io.github.flinkworkday.lakehouse.format.Refusals.refuseIf;
import static java.util.Objects.requireNonNull;

/**
 * An Iceberg table as it was loaded. Our notes are among its properties, which outlast expiry, and
 * in brief in each of our snapshots, which follow a rollback.
 */
final class IcebergVersion implements TableVersion {
    /** The columns of a table that is made only to learn where its files go. */
    private static final Schema PLACEHOLDER =
            new Schema(
                    Types.NestedField.optional(
                            1, Bookkeeping.LOADED_AT, Types.TimestampType.withZone()));

    private final IcebergCatalog catalog;
    private final TableName name;
    private final boolean exists;
    private final Schema schema;
    private final Map<String, String> properties;
    private final @Nullable Snapshot current;
    private final @Nullable Snapshot lastOfOurs;
    private final Map<String, FileScanTask> tasks = new HashMap<>();
    private @Nullable Table table;
    private @Nullable List<StoredFile> files;

    IcebergVersion(IcebergCatalog catalog, TableName name, @Nullable Table table) {
        this.catalog = catalog;
        this.name = name;
        this.table = table;
        this.schema = table == null ? new Schema() : table.schema();
        this.properties = table == null ? Map.of() : table.properties();
        this.current = table == null ? null : table.currentSnapshot();
        this.exists =
                table != null
                        && (current != null || !properties.containsKey(IcebergCatalog.CREATED));
        this.lastOfOurs =
                table == null
                        ? null
                        : StreamSupport.stream(
                                        SnapshotUtil.currentAncestors(table).spliterator(), false)
                                .filter(
                                        snapshot ->
                                                snapshot.summary() != null
                                                        && snapshot.summary().containsKey(Stamp.ID))
                                .findFirst()
                                .orElse(null);
    }

    @Override
    public boolean exists() {
        return exists;
    }

    @Override
    public void requireSupported() throws IOException {
        if (table != null) {
            catalog.refuseCopy(name, table);
            int version = TableUtil.formatVersion(table);
            refuseIf(
                    version > 2,
                    name,
                    "Iceberg's format version " + version,
                    "Load into a table of version 2.");
            refuseIf(
                    table.spec().isPartitioned(),
                    name,
                    "a partition spec",
                    "Drop its partition fields; files are sorted by the cursor anyway.");
        }
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public RowType columns() {
        return LakeTypes.rowTypeOf(schema);
    }

    @Override
    public NameMapping nameMapping() {
        String stored = properties.get(TableProperties.DEFAULT_NAME_MAPPING);
        return stored == null ? MappingUtil.create(schema) : NameMappingParser.fromJson(stored);
    }

    @Override
    public List<StoredFile> files() throws IOException {
        if (files == null) {
            List<StoredFile> found = new ArrayList<>();
            if (table != null && current != null) {
                try (CloseableIterable<FileScanTask> planned =
                        table.newScan().useSnapshot(current.snapshotId()).planFiles()) {
                    planned.forEach(task -> found.add(describe(task)));
                }
            }
            files = found;
        }
        return files;
    }

    private StoredFile describe(FileScanTask task) {
        String compact =
                "Compact the table into Parquet files without deletes, as Spark's rewrite_data_files does with rewrite-all.";
        refuseIf(
                task.file().format() != FileFormat.PARQUET,
                name,
                "data files in " + task.file().format(),
                compact);
        refuseIf(
                task.deletes().stream()
                        .anyMatch(file -> file.content() == FileContent.EQUALITY_DELETES),
                name,
                "equality deletes",
                compact);
        String location = task.file().location();
        LongStream.Builder deleted = LongStream.builder();
        if (!task.deletes().isEmpty()) {
            new BaseDeleteLoader(storage().io()::newInputFile)
                    .loadPositionDeletes(task.deletes(), location)
                    .forEach(deleted::add);
        }
        tasks.put(location, task);
        return new StoredFile(
                location,
                task.file().fileSizeInBytes(),
                task.file().recordCount(),
                deleted.build().toArray());
    }

    @Override
    public @Nullable String notes() {
        return isRolledBack()
                ? notesOfSnapshot().orElse(properties.get(Stamp.NOTES))
                : properties.get(Stamp.NOTES);
    }

    @Override
    public Proof proof() {
        if (lastOfOurs == null) {
            return Proof.UNPROVEN;
        }
        return isRolledBack() && notesOfSnapshot().isEmpty() ? Proof.DISPROVEN : Proof.PROVEN;
    }

    /** Without a snapshot of ours on top, an expiry could take the proof of the notes away. */
    @Override
    public boolean needsMending() {
        return isRolledBack() || !Objects.equals(current, lastOfOurs);
    }

    private boolean isRolledBack() {
        return lastOfOurs != null
                && !requireNonNull(lastOfOurs.summary().get(Stamp.ID))
                        .equals(properties.get(Stamp.ID));
    }

    /** A rollback leaves the columns as they are, and notes about other columns are of no use. */
    private Optional<String> notesOfSnapshot() {
        return Optional.ofNullable(lastOfOurs)
                .filter(snapshot -> Objects.equals(snapshot.schemaId(), schema.schemaId()))
                .map(snapshot -> snapshot.summary().get(Stamp.NOTES));
    }

    @Override
    public Storage storage() {
        Table there = created(PLACEHOLDER);
        return new Storage(there.io(), there.location().replaceAll("/+$", ""));
    }

    @Override
    public Change change(RowType columns, Map<String, String> renames) {
        Schema wanted = LakeTypes.schemaOf(columns, Format.ICEBERG);
        return new IcebergChange(name, created(wanted), current, tasks, wanted, renames);
    }

    private Table created(Schema columns) {
        if (table == null) {
            table = catalog.create(name, columns);
        }
        return table;
    }

    @Override
    public BiPredicate<String, Instant> expire(Retention retention) throws IOException {
        return new IcebergExpiry(name, requireNonNull(table)).expire(retention);
    }

    @Override
    public void dropRemovedEntries() {
        if (table != null && current != null) {
            table.rewriteManifests().clusterBy(file -> "all").commit();
        }
    }

    @Override
    public Predicate<String> forgetPast(Consumer<String> left) throws IOException {
        return new IcebergExpiry(name, requireNonNull(table)).forgetPast(left);
    }
}
