package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.LakeTypes;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DataFileSet;
import org.apache.iceberg.util.DeleteFileSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/** One transaction with one snapshot, which is valid only directly after the one that was read. */
final class IcebergChange implements Change {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergChange.class);

    /** Every snapshot is in every later metadata file, so larger notes are left out of it. */
    private static final int LONGEST_NOTES_IN_SNAPSHOT = 8_000;

    private final TableName name;
    private final Table table;
    private final Transaction transaction;
    private final TableOperations operations;
    private final String metadataFile;
    private final @Nullable Snapshot read;
    private final Map<String, FileScanTask> stored;

    IcebergChange(
            TableName name,
            Table table,
            @Nullable Snapshot read,
            Map<String, FileScanTask> stored,
            Schema columns,
            Map<String, String> renames) {
        this.name = name;
        this.table = table;
        this.transaction = table.newTransaction();
        this.operations = ((HasTableOperations) table).operations();
        this.metadataFile = operations.current().metadataFileLocation();
        this.read = read;
        this.stored = stored;
        if (!renames.isEmpty()
                || !LakeTypes.rowTypeOf(schema()).equals(LakeTypes.rowTypeOf(columns))) {
            dropAndRename(columns, renames);
            addAndOrder(columns);
        }
    }

    /** Iceberg allows few changes of type, so a column with a new type is a new column. */
    private void dropAndRename(Schema columns, Map<String, String> renames) {
        UpdateSchema update = transaction.updateSchema();
        for (Types.NestedField field : schema().columns()) {
            Types.NestedField wanted =
                    columns.asStruct().field(renames.getOrDefault(field.name(), field.name()));
            if (wanted == null
                    || !LakeTypes.toFlink(wanted.type()).equals(LakeTypes.toFlink(field.type()))) {
                update.deleteColumn(field.name());
            } else if (!wanted.name().equals(field.name())) {
                update.renameColumn(field.name(), wanted.name());
            }
        }
        update.commit();
    }

    private void addAndOrder(Schema columns) {
        UpdateSchema update = transaction.updateSchema();
        columns.columns().stream()
                .filter(field -> schema().asStruct().field(field.name()) == null)
                .forEach(field -> update.addColumn(null, field.name(), field.type()));
        for (int i = columns.columns().size() - 1; i >= 0; i--) {
            update.moveFirst(columns.columns().get(i).name());
        }
        update.commit();
    }

    @Override
    public Schema schema() {
        return transaction.table().schema();
    }

    @Override
    public RowType columns() {
        return LakeTypes.rowTypeOf(schema());
    }

    @Override
    public String locationOf(String fileName) {
        return table.locationProvider().newDataLocation(fileName);
    }

    @Override
    public boolean commit(List<StoredFile> removed, List<NewFile> added, Stamp stamp) {
        List<DataFile> files = added.stream().map(this::describe).toList();
        if (removed.isEmpty()) {
            AppendFiles append = transaction.newAppend();
            files.forEach(append::appendFile);
            return commit(append, stamp);
        }
        DataFileSet data = dataFilesOf(removed);
        OverwriteFiles overwrite =
                transaction.newOverwrite().deleteFiles(data, deletesOnlyOf(data));
        files.forEach(overwrite::addFile);
        return commit(overwrite, stamp);
    }

    @Override
    public boolean commitMove(List<StoredFile> removed, List<NewFile> added, Stamp stamp) {
        if (removed.isEmpty()) {
            return commit(transaction.newAppend(), stamp);
        }
        RewriteFiles rewrite =
                transaction.newRewrite().validateFromSnapshot(requireNonNull(read).snapshotId());
        DataFileSet data = dataFilesOf(removed);
        data.forEach(rewrite::deleteFile);
        deletesOnlyOf(data).forEach(rewrite::deleteFile);
        added.stream().map(this::describe).forEach(rewrite::addFile);
        return commit(rewrite, stamp);
    }

    private boolean commit(SnapshotUpdate<?> snapshot, Stamp stamp) {
        snapshot.set(Stamp.ID, stamp.id());
        if (stamp.briefNotes().length() <= LONGEST_NOTES_IN_SNAPSHOT) {
            snapshot.set(Stamp.NOTES, stamp.briefNotes());
        }
        // The library's own checks miss a rival that only moved the mark.
        snapshot.validateWith(
                ancestors -> {
                    Iterator<Snapshot> newestFirst = ancestors.iterator();
                    return read == null
                            ? !newestFirst.hasNext()
                            : newestFirst.hasNext()
                                    && newestFirst.next().snapshotId() == read.snapshotId();
                });
        try {
            snapshot.commit();
            UpdateProperties properties = transaction.updateProperties();
            stamp.properties().forEach(properties::set);
            properties.commit();
            transaction.commitTransaction();
        } catch (CommitFailedException | ValidationException e) {
            if (e instanceof CommitFailedException
                    && operations.refresh().metadataFileLocation().equals(metadataFile)) {
                // With no rival, the catalog would refuse the same again.
                throw e;
            }
            LOG.debug("A commit to {} met a rival: {}", name, e.getMessage());
            return false;
        }
        trimHistory();
        return true;
    }

    private DataFileSet dataFilesOf(List<StoredFile> files) {
        DataFileSet data = DataFileSet.create();
        files.forEach(file -> data.add(requireNonNull(stored.get(file.location())).file()));
        return data;
    }

    /** The delete files that apply to no other data file. */
    private DeleteFileSet deletesOnlyOf(DataFileSet data) {
        DeleteFileSet theirs = DeleteFileSet.create();
        DeleteFileSet others = DeleteFileSet.create();
        for (FileScanTask task : stored.values()) {
            (data.contains(task.file()) ? theirs : others).addAll(task.deletes());
        }
        others.forEach(theirs::remove);
        return theirs;
    }

    private DataFile describe(NewFile file) {
        return DataFiles.builder(table.spec())
                .withPath(file.location())
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.bytes())
                .withMetrics(
                        ParquetUtil.footerMetrics(
                                file.footer(),
                                Stream.empty(),
                                MetricsConfig.forTable(transaction.table())))
                .withSplitOffsets(ParquetUtil.getSplitOffsets(file.footer()))
                .build();
    }

    /** A catalog that expires snapshots by itself may refuse this. */
    private void trimHistory() {
        try {
            new IcebergExpiry(name, table).trim();
        } catch (RuntimeException e) {
            LOG.debug("The old snapshots of {} stay: {}", name, e.getClass().getName());
        }
    }
}
