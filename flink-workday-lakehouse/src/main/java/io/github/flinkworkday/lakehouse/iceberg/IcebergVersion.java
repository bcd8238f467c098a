package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;

import static io.github.flinkworkday.lakehouse.format.Refusals.refuseIf;
import static java.util.Objects.requireNonNull;

/**
 * An Iceberg table as it was loaded. Our notes are among its properties, which outlast expiry, and
 * in brief in each of our snapshots, which follow a rollback.
 */
final class IcebergVersion implements TableVersion {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergVersion.class);

    /** The columns of a table that is made only to learn where its files go. */
    private static final Schema PLACEHOLDER =
            new Schema(
                    Types.NestedField.optional(
                            1, Tables.LOADED_AT, Types.TimestampType.withZone()));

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
    public Change change(Schema columns, Map<String, String> renames) {
        return new IcebergChange(name, created(columns), current, tasks, columns, renames);
    }

    private Table created(Schema columns) {
        if (table == null) {
            table = catalog.create(name, columns);
        }
        return table;
    }

    @Override
    public Predicate<String> expire(Instant before) throws IOException {
        Table there = requireNonNull(table);
        // The library goes by when a snapshot was made, and readers may be using the one that was
        // current then.
        long madeBefore =
                StreamSupport.stream(SnapshotUtil.currentAncestors(there).spliterator(), false)
                        .mapToLong(Snapshot::timestampMillis)
                        .filter(time -> time <= before.toEpochMilli())
                        .max()
                        .orElse(0);
        there.expireSnapshots().expireOlderThan(madeBefore).commit();
        there.refresh();
        Set<String> needed = new HashSet<>(ReachableFileUtil.metadataFileLocations(there, false));
        for (Snapshot snapshot : there.snapshots()) {
            needed.add(snapshot.manifestListLocation());
            for (ManifestFile manifest : snapshot.allManifests(there.io())) {
                if (needed.add(manifest.path())) {
                    try (CloseableIterable<? extends ContentFile<?>> entries =
                            manifest.content() == ManifestContent.DATA
                                    ? ManifestFiles.read(manifest, there.io(), there.specs())
                                            .select(List.of("file_path"))
                                    : ManifestFiles.readDeleteManifest(
                                                    manifest, there.io(), there.specs())
                                            .select(List.of("file_path"))) {
                        entries.forEach(file -> needed.add(file.location()));
                    }
                }
            }
        }
        Set<String> names = needed.stream().map(Storage::nameOf).collect(Collectors.toSet());
        if (sharesFolder(there, names)) {
            LOG.warn(
                    "The folder of {} also holds another table, such as one that was renamed or dropped, so the files that failed runs left there stay.",
                    name);
            return path -> false;
        }
        return path ->
                path.matches(
                                "data/[^/]+\\.(parquet|tmp)|metadata/[^/]+\\.(avro|metadata\\.json|tmp)")
                        && !names.contains(Storage.nameOf(path));
    }

    /** A renamed table keeps its folder, and a new one of its old name is given the same. */
    private boolean sharesFolder(Table there, Set<String> ownFiles) {
        if (there.io() instanceof SupportsPrefixOperations io) {
            for (FileInfo file : io.listPrefix(storage().location() + "/metadata/")) {
                String location = file.location();
                try {
                    if (location.endsWith(".metadata.json")
                            && !ownFiles.contains(Storage.nameOf(location))) {
                        TableMetadata found = TableMetadataParser.read(io, location);
                        // One without a snapshot is of a run that lost the race to create this
                        // table.
                        if (!found.snapshots().isEmpty()
                                && !there.uuid().toString().equals(found.uuid())) {
                            return true;
                        }
                    }
                } catch (NotFoundException e) {
                    LOG.debug("A commit has just deleted {}.", location);
                }
            }
        }
        return false;
    }
}
