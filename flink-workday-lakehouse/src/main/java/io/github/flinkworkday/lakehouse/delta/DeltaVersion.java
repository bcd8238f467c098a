package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import io.delta.kernel.TableManager;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.ScanImpl;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetUtil;

import javax.annotation.Nullable;

import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.lakehouse.format.Refusals.refuseIf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * A Delta table as its log had it. Our notes are among its properties, which need no table feature.
 */
final class DeltaVersion implements TableVersion {
    private static final Pattern LOG_FILE =
            Pattern.compile("_delta_log/(\\d{20})\\.(json|crc|checkpoint\\.parquet)");

    final TableName name;

    final Engine engine;
    final @Nullable SnapshotImpl snapshot;
    final Map<String, AddFile> actions = new HashMap<>();

    private final LogStore store;
    private final String location;
    private final Map<String, String> properties;
    private @Nullable List<StoredFile> files;

    DeltaVersion(TableName name, LogStore store, String location) {
        this.name = name;
        this.store = store;
        this.location = location;
        this.engine = DefaultEngine.create(new KernelFiles(store));
        this.snapshot = load(engine, location);
        this.properties = snapshot == null ? Map.of() : snapshot.getTableProperties();
    }

    private static @Nullable SnapshotImpl load(Engine engine, String location) {
        try {
            return (SnapshotImpl) TableManager.loadSnapshot(location).build(engine);
        } catch (TableNotFoundException e) {
            return null;
        }
    }

    @Override
    public boolean exists() {
        return snapshot != null;
    }

    @Override
    public void requireSupported() {
        if (snapshot == null) {
            return;
        }
        String anew = "Load into a new table.";
        refuseIf(!snapshot.getPartitionColumnNames().isEmpty(), name, "partition columns", anew);
        refuseIf(
                !properties.getOrDefault("delta.columnMapping.mode", "none").equals("none"),
                name,
                "column mapping",
                anew);
        for (String setting :
                List.of(
                        "delta.enableChangeDataFeed",
                        "delta.enableRowTracking",
                        "delta.appendOnly")) {
            refuseIf(
                    Boolean.parseBoolean(properties.get(setting)),
                    name,
                    "the property " + setting,
                    "Set it to false.");
        }
        refuseIf(
                TableFeatures.hasCheckConstraints(snapshot.getMetadata()),
                name,
                "a check constraint",
                "Drop it.");
        TableFeatures.validateKernelCanWriteToTable(
                snapshot.getProtocol(), snapshot.getMetadata(), location);
    }

    @Override
    public Schema schema() {
        return snapshot == null ? new Schema() : DeltaTypes.schemaOf(snapshot.getSchema());
    }

    @Override
    public NameMapping nameMapping() {
        return MappingUtil.create(schema());
    }

    @Override
    public List<StoredFile> files() throws IOException {
        if (files == null) {
            files =
                    snapshot == null
                            ? List.of()
                            : filesOf(snapshot).stream().map(this::describe).toList();
        }
        return files;
    }

    private List<AddFile> filesOf(SnapshotImpl version) throws IOException {
        List<AddFile> found = new ArrayList<>();
        try (CloseableIterator<FilteredColumnarBatch> batches =
                ((ScanImpl) version.getScanBuilder().build()).getScanFiles(engine, true)) {
            batches.forEachRemaining(
                    batch ->
                            batch.getRows()
                                    .forEachRemaining(
                                            row ->
                                                    found.add(
                                                            new AddFile(
                                                                    row.getStruct(
                                                                            InternalScanFileUtils
                                                                                    .ADD_FILE_ORDINAL)))));
        }
        return found;
    }

    private StoredFile describe(AddFile file) {
        String path = locationOf(file);
        actions.put(path, file);
        long[] deleted =
                file.getDeletionVector()
                        .map(
                                vector ->
                                        DeletionVectorUtils.loadNewDvAndBitmap(
                                                        engine, location, vector)
                                                ._2
                                                .toArray())
                        .orElse(new long[0]);
        return new StoredFile(
                path,
                file.getSize(),
                file.getNumRecords().orElseGet(() -> countRows(path, file.getSize())),
                deleted);
    }

    /** Statistics are optional, and a checkpoint may leave them out. */
    private long countRows(String path, long bytes) {
        return ParquetUtil.fileMetrics(
                        store.io().newInputFile(path, bytes), MetricsConfig.getDefault())
                .recordCount();
    }

    private String locationOf(AddFile file) {
        URI uri = URI.create(file.getPath());
        return uri.isAbsolute()
                ? uri.getScheme()
                        + "://"
                        + requireNonNullElse(uri.getAuthority(), "")
                        + uri.getPath()
                : location + "/" + uri.getPath();
    }

    @Override
    public @Nullable String notes() {
        return properties.get(Stamp.NOTES);
    }

    /** RESTORE brings back the properties with the rows. */
    @Override
    public Proof proof() {
        return Proof.PROVEN;
    }

    @Override
    public Storage storage() {
        return new Storage(store.io(), location);
    }

    @Override
    public Change change(Schema columns, Map<String, String> renames) {
        return new DeltaChange(this, columns);
    }

    /**
     * The log is cut at a checkpoint, so a few expired versions stay in it without their files, as
     * after VACUUM.
     */
    @Override
    public Predicate<String> expire(Instant before) throws IOException {
        List<FileStatus> log = store.filesFrom(location + "/_delta_log", "0".repeat(20));
        // The version that was current at that time, or else the first that the log can still give.
        long first =
                versions(log.stream(), "json").anyMatch(version -> version == 0)
                        ? 0
                        : versions(log.stream(), "checkpoint.parquet").min().orElse(Long.MAX_VALUE);
        long oldestKept =
                Math.max(
                        first,
                        versions(
                                        log.stream()
                                                .filter(
                                                        file ->
                                                                file.getModificationTime()
                                                                        <= before.toEpochMilli()),
                                        "json")
                                .max()
                                .orElse(0));
        if (oldestKept > requireNonNull(snapshot).getVersion()) {
            return path -> false;
        }
        long checkpoint =
                versions(log.stream(), "checkpoint.parquet")
                        .filter(version -> version <= oldestKept)
                        .max()
                        .orElse(0);
        Set<String> needed = new HashSet<>();
        // Any other version that is kept has only files of these, or ones too young to be deleted.
        for (long version :
                new TreeSet<>(
                        List.of(
                                oldestKept,
                                Math.min(oldestKept + 1, requireNonNull(snapshot).getVersion()),
                                snapshot.getVersion()))) {
            filesOf(
                            (SnapshotImpl)
                                    TableManager.loadSnapshot(location)
                                            .atVersion(version)
                                            .build(engine))
                    .forEach(file -> needed.add(Storage.nameOf(locationOf(file))));
        }
        return path -> {
            Matcher logged = LOG_FILE.matcher(path);
            return logged.matches()
                    ? Long.parseLong(logged.group(1)) < checkpoint
                    : path.matches("[^/]+\\.parquet|(_delta_log/)?\\.[^/]+\\.tmp")
                            && !needed.contains(path);
        };
    }

    private static LongStream versions(Stream<FileStatus> log, String kind) {
        return log.map(file -> LOG_FILE.matcher("_delta_log/" + Storage.nameOf(file.getPath())))
                .filter(name -> name.matches() && name.group(2).equals(kind))
                .mapToLong(name -> Long.parseLong(name.group(1)));
    }
}
