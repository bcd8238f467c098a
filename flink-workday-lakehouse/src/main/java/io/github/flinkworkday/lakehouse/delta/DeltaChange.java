package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.Retention;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.ExceptionUtils;

import io.delta.kernel.Operation;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.data.DelegateRow;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import org.apache.iceberg.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

import static java.util.Objects.requireNonNull;

/**
 * One commit to a Delta table's log, directly after the version that was read. Kernel's public
 * builder can neither remove files nor add a column without column mapping, so this uses the
 * classes behind it.
 */
record DeltaChange(DeltaVersion read, RowType columns, Schema schema) implements Change {
    private static final Logger LOG = LoggerFactory.getLogger(DeltaChange.class);
    private static final Protocol LOWEST = new Protocol(1, 2);

    /** What a commit does to the table's rows. */
    private enum Effect {
        CHANGES_ROWS,
        MOVES_ROWS
    }

    @Override
    public String locationOf(String fileName) {
        return read.storage().location() + "/" + fileName;
    }

    @Override
    public boolean commit(List<StoredFile> removed, List<NewFile> added, Stamp stamp)
            throws IOException {
        Map<String, String> properties = new HashMap<>(read.properties);
        properties.putAll(stamp.properties());
        return commit(removed, added, properties, Effect.CHANGES_ROWS);
    }

    @Override
    public boolean commitMove(List<StoredFile> removed, List<NewFile> added, Stamp stamp)
            throws IOException {
        return commit(removed, added, read.properties, Effect.MOVES_ROWS);
    }

    private boolean commit(
            List<StoredFile> removed,
            List<NewFile> added,
            Map<String, String> properties,
            Effect effect)
            throws IOException {
        StructType struct = DeltaTypes.structOf(columns, read.struct());
        BoundedColumns before = new BoundedColumns(properties, struct);
        List<String> wanted = before.wanted();
        List<String> ofAllFiles = new ArrayList<>(read.statisticsWithout(removed));
        List<DataFileStatistics> ofAdded =
                added.stream().map(file -> DeltaStatistics.of(file, schema, wanted)).toList();
        ofAdded.forEach(statistics -> ofAllFiles.add(statistics.serializeAsJson(struct)));
        BoundedColumns bounded = before.describedBy(ofAllFiles);

        boolean changesRows = effect == Effect.CHANGES_ROWS;
        long now = System.currentTimeMillis();
        List<Row> actions = new ArrayList<>();
        for (StoredFile file : removed) {
            AddFile stored = requireNonNull(read.actions.get(file.location()));
            actions.add(
                    SingleAction.createRemoveFileSingleAction(
                            withoutBounds(stored.toRemoveFileRow(changesRows, Optional.of(now)))));
        }
        for (int i = 0; i < added.size(); i++) {
            DataFileStatistics statistics = ofAdded.get(i);
            // Without columns, Kernel writes only the number of rows.
            StructType described =
                    bounded.areAllIn(statistics.serializeAsJson(struct)) ? struct : null;
            actions.add(
                    SingleAction.createAddFileSingleAction(
                            AddFile.createAddFileRow(
                                    described,
                                    Storage.nameOf(added.get(i).location()),
                                    VectorUtils.stringStringMapValue(Map.of()),
                                    added.get(i).bytes(),
                                    now,
                                    changesRows,
                                    Optional.empty(),
                                    Optional.empty(),
                                    Optional.empty(),
                                    Optional.empty(),
                                    Optional.of(statistics))));
        }
        return send(actions, struct, bounded.properties());
    }

    private boolean send(List<Row> actions, StructType struct, Map<String, String> properties) {
        Optional<SnapshotImpl> before = Optional.ofNullable(read.snapshot);
        Metadata metadata =
                before.map(SnapshotImpl::getMetadata)
                        .orElseGet(() -> newMetadata(struct))
                        .withNewSchema(struct)
                        .withReplacedConfiguration(properties);
        // New metadata aborts every transaction of Spark's that is under way.
        boolean keepsMetadata = struct.equals(read.struct()) && properties.equals(read.properties);
        Optional<Protocol> protocol =
                TableFeatures.autoUpgradeProtocolBasedOnMetadata(
                                metadata,
                                Set.of(),
                                before.map(SnapshotImpl::getProtocol).orElse(LOWEST))
                        .map(upgrade -> upgrade._1);
        // Without retries, since Kernel's would take a rival's added rows for no conflict.
        TransactionImpl transaction =
                new TransactionImpl(
                        before.isEmpty(),
                        new io.delta.kernel.internal.fs.Path(read.storage().location()),
                        before,
                        "flink-workday",
                        before.isEmpty() ? Operation.CREATE_TABLE : Operation.WRITE,
                        before.isEmpty() ? Optional.of(protocol.orElse(LOWEST)) : protocol,
                        keepsMetadata ? Optional.empty() : Optional.of(metadata),
                        DefaultFileSystemManagedTableOnlyCommitter.INSTANCE,
                        Optional.empty(),
                        Optional.empty(),
                        Optional.of(0),
                        0,
                        System::currentTimeMillis);
        try {
            checkpointIfDue(
                    transaction.commit(
                            read.engine,
                            CloseableIterable.inMemoryIterable(
                                    Utils.toCloseableIterator(actions.iterator()))));
            return true;
        } catch (RuntimeException e) {
            if (ExceptionUtils.findThrowable(e, FileAlreadyExistsException.class).isEmpty()) {
                throw e;
            }
            return false;
        }
    }

    /**
     * Bounds are values of rows, and checkpoints would carry them along after the file has gone.
     */
    private static Row withoutBounds(Row removal) {
        return new DelegateRow(
                removal, Collections.singletonMap(removal.getSchema().indexOf("stats"), null));
    }

    private static Metadata newMetadata(StructType columns) {
        return new Metadata(
                UUID.randomUUID().toString(),
                Optional.empty(),
                Optional.empty(),
                new io.delta.kernel.internal.actions.Format(),
                columns.toJson(),
                columns,
                VectorUtils.buildArrayValue(List.of(), StringType.STRING),
                Optional.of(System.currentTimeMillis()),
                VectorUtils.stringStringMapValue(Map.of()));
    }

    private void checkpointIfDue(TransactionCommitResult committed) {
        for (PostCommitHook hook : committed.getPostCommitHooks()) {
            try {
                if (hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT) {
                    hook.threadSafeInvoke(read.engine);
                    new DeltaExpiry(read, Retention.ofTheTable()).cutLog();
                }
            } catch (IOException | RuntimeException e) {
                LOG.warn(
                        "{} got no checkpoint or no shorter log this time ({}), so it opens more slowly until the next.",
                        read.name,
                        e.getClass().getSimpleName());
            }
        }
    }
}
