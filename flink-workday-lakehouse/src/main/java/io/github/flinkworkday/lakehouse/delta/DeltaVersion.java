package io.github.flinkworkday.lakehouse.delta;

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
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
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
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static io.github.flinkworkday.lakehouse.format.Refusals.refuseIf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * A Delta table as its log had it. Our notes are among its properties, which need no table feature.
 */
final class DeltaVersion implements TableVersion {
    final TableName name;

    final Engine engine;
    final @Nullable SnapshotImpl snapshot;
    final Map<String, AddFile> actions = new HashMap<>();

    final LogStore store;
    final Map<String, String> properties;

    private final String location;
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
    public RowType columns() {
        return DeltaTypes.rowTypeOf(struct());
    }

    StructType struct() {
        return snapshot == null ? new StructType() : snapshot.getSchema();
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

    List<AddFile> filesAt(long version) throws IOException {
        return filesOf(snapshotAt(version));
    }

    SnapshotImpl snapshotAt(long version) {
        return (SnapshotImpl) TableManager.loadSnapshot(location).atVersion(version).build(engine);
    }

    /** As JSON, of the files that have any and that stay. */
    List<String> statisticsWithout(List<StoredFile> removed) throws IOException {
        Set<StoredFile> going = new HashSet<>(removed);
        return files().stream()
                .filter(file -> !going.contains(file))
                .flatMap(
                        file ->
                                requireNonNull(actions.get(file.location()))
                                        .getStatsJson()
                                        .stream())
                .toList();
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
    public boolean needsMending() throws IOException {
        BoundedColumns listed = new BoundedColumns(properties, struct());
        return !listed.describedBy(statisticsWithout(List.of())).equals(listed);
    }

    @Override
    public Storage storage() {
        return new Storage(store.io(), location);
    }

    @Override
    public Change change(RowType columns, Map<String, String> renames) {
        return new DeltaChange(this, columns, LakeTypes.schemaOf(columns, Format.DELTA));
    }

    @Override
    public BiPredicate<String, Instant> expire(Retention retention) throws IOException {
        return new DeltaExpiry(this, retention).expire();
    }

    @Override
    public Predicate<String> forgetPast(Consumer<String> left) throws IOException {
        return new DeltaExpiry(this, Retention.ofTheTable()).forgetPast();
    }
}
