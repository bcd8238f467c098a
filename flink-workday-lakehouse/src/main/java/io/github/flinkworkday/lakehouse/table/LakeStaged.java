package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.lakehouse.format.Libraries;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/**
 * Rows that wait in a scratch table beside the mirror. Those of a cluster come by way of the
 * table's storage.
 */
final class LakeStaged implements Staged {
    private final Staged inMirror;
    private final LakeTable lake;
    final RowType type;
    private @Nullable StorageSink remote;

    LakeStaged(LakeTable lake, RowType type, List<String> key) {
        this.lake = lake;
        this.type =
                new RowType(false, type.getFields().stream().map(LakeStaged::nullable).toList());
        this.inMirror = lake.mirror.stage(type, key);
    }

    @Override
    public Sink<RowData> sink() {
        return inMirror.sink();
    }

    @Override
    public Sink<RowData> remoteSink() {
        Libraries.run(lake.address, this::collected);
        String folder = Libraries.call(lake.address, () -> lake.version.storage().stagingFolder());
        remote = new StorageSink(lake.address, lake.name, folder + UUID.randomUUID() + "-", type);
        return remote;
    }

    /** The rows in the mirror, with those of a remote job too. */
    Staged collected() throws IOException {
        if (remote != null) {
            lake.refresh();
            remote.readInto(lake.mirror.writer(inMirror), lake.version.storage().io());
            discardRemote();
        }
        return inMirror;
    }

    @Override
    public void add(List<RowData> rows) {
        inMirror.add(rows);
    }

    @Override
    public List<String> conflictingKeys(Merge merge, int limit) {
        return Libraries.call(lake.address, this::collected).conflictingKeys(merge, limit);
    }

    @Override
    public List<String> filledInTable(List<String> columns, Merge merge) {
        mirrorReached(merge, merge.removal.complete);
        return inMirror.filledInTable(columns, merge);
    }

    @Override
    public long differences(Merge merge, Scope scope, Consumer<Difference> receiver) {
        mirrorReached(merge, scope);
        return inMirror.differences(merge, scope, receiver);
    }

    @Override
    public long superseded() {
        return inMirror.superseded();
    }

    @Override
    public long keysWithVersions(Merge merge) {
        return Libraries.call(lake.address, this::collected).keysWithVersions(merge);
    }

    @Override
    public void countAbsent(
            Merge merge, Scope scope, @Nullable String column, ObjLongConsumer<Object> receiver) {
        mirrorReached(merge, scope);
        inMirror.countAbsent(merge, scope, column, receiver);
    }

    @Override
    public void findLaterVersions(Merge merge, String column, Consumer<Object> receiver) {
        mirrorReached(merge, null);
        inMirror.findLaterVersions(merge, column, receiver);
    }

    @Override
    public boolean hasKey(Merge merge, List<String> values) {
        return Libraries.call(lake.address, this::collected).hasKey(merge, values);
    }

    private void mirrorReached(Merge merge, @Nullable Scope scope) {
        Libraries.run(
                lake.address,
                () -> {
                    // Credentials that came with the table may have run out while the rows were
                    // read.
                    lake.refresh();
                    // A key of another type can't be looked for.
                    List<Scope> scopes =
                            LakeWriter.reshapes(lake, type, merge)
                                    ? List.of(Scope.ALL)
                                    : Stream.ofNullable(scope).toList();
                    StoredRows.whole(lake).addReached(scopes, merge.key(), collected());
                });
    }

    @Override
    public void close() {
        inMirror.close();
        discardRemote();
    }

    private void discardRemote() {
        StorageSink sink = remote;
        remote = null;
        if (sink != null) {
            Libraries.tryTo(
                    lake.address,
                    "delete staged rows",
                    () -> sink.delete(lake.version.storage().io()));
        }
    }

    private static RowType.RowField nullable(RowType.RowField column) {
        return new RowType.RowField(column.getName(), column.getType().copy(true));
    }
}
