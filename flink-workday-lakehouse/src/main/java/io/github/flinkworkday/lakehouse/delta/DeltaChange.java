package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.lakehouse.format.Change;
import io.github.flinkworkday.lakehouse.format.NewFile;
import io.github.flinkworkday.lakehouse.format.Stamp;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.StoredFile;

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
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import org.apache.iceberg.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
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
record DeltaChange(DeltaVersion read, Schema schema) implements Change {
    private static final Logger LOG = LoggerFactory.getLogger(DeltaChange.class);
    private static final Protocol LOWEST = new Protocol(1, 2);

    @Override
    public String locationOf(String fileName) {
        return read.storage().location() + "/" + fileName;
    }

    @Override
    public boolean commit(
            List<StoredFile> removed, List<NewFile> added, Stamp stamp, boolean movesRowsOnly) {
        Optional<SnapshotImpl> before = Optional.ofNullable(read.snapshot);
        StructType columns =
                DeltaTypes.structOf(
                        schema, before.map(SnapshotImpl::getSchema).orElseGet(StructType::new));
        Metadata metadata =
                before.map(SnapshotImpl::getMetadata)
                        .orElseGet(() -> newMetadata(columns))
                        .withNewSchema(columns)
                        .withMergedConfiguration(stamp.properties());
        Optional<Protocol> protocol =
                TableFeatures.autoUpgradeProtocolBasedOnMetadata(
                                metadata,
                                Set.of(),
                                before.map(SnapshotImpl::getProtocol).orElse(LOWEST))
                        .map(upgrade -> upgrade._1);
        long now = System.currentTimeMillis();
        List<Row> actions = new ArrayList<>();
        removed.forEach(
                file ->
                        actions.add(
                                SingleAction.createRemoveFileSingleAction(
                                        requireNonNull(read.actions.get(file.location()))
                                                .toRemoveFileRow(
                                                        !movesRowsOnly, Optional.of(now)))));
        added.forEach(
                file ->
                        actions.add(
                                SingleAction.createAddFileSingleAction(
                                        AddFile.createAddFileRow(
                                                columns,
                                                Storage.nameOf(file.location()),
                                                VectorUtils.stringStringMapValue(Map.of()),
                                                file.bytes(),
                                                now,
                                                !movesRowsOnly,
                                                Optional.empty(),
                                                Optional.empty(),
                                                Optional.empty(),
                                                Optional.empty(),
                                                Optional.of(DeltaStatistics.of(file, schema))))));
        // Without retries, since Kernel's would take a rival's added rows for no conflict.
        TransactionImpl transaction =
                new TransactionImpl(
                        before.isEmpty(),
                        new io.delta.kernel.internal.fs.Path(read.storage().location()),
                        before,
                        "flink-workday",
                        before.isEmpty() ? Operation.CREATE_TABLE : Operation.WRITE,
                        before.isEmpty() ? Optional.of(protocol.orElse(LOWEST)) : protocol,
                        Optional.of(metadata),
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
                }
            } catch (IOException | RuntimeException e) {
                LOG.warn(
                        "{} got no checkpoint this time ({}), so it opens more slowly until the next.",
                        read.name,
                        e.getClass().getSimpleName());
            }
        }
    }
}
