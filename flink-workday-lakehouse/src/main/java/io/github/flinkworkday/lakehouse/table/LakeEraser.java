package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.ErasedRows;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.HiddenColumns;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.Storage;

import org.apache.iceberg.io.FileInfo;

import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Erases in a lake: the warehouse's eraser edits the table's mirror, and that is committed. */
record LakeEraser(LakeAddress address, Clock clock) implements Eraser {
    /** A property whose only use is to differ, so that every write under way meets a rival. */
    private static final String FENCE = "wiped";

    @Override
    public ErasedRows count(TableName table, Person person) {
        return LakeTable.with(
                address, table, lake -> ofOutlines(lake, person.columns).count(table, person));
    }

    @Override
    public ErasedRows erase(
            TableName table, Person person, UnaryOperator<Map<String, String>> properties) {
        return commit(
                table, lake -> ofOutlines(lake, person.columns).erase(table, person, properties));
    }

    @Override
    public void hide(
            TableName table, HiddenColumns columns, UnaryOperator<Map<String, String>> properties) {
        commit(
                table,
                lake -> {
                    StoredRows.whole(lake).addAll();
                    ofMirror(lake).hide(table, columns, properties);
                    return true;
                });
    }

    @Override
    public void editProperties(TableName table, UnaryOperator<Map<String, String>> edit) {
        commit(table, lake -> editInMirror(lake, edit));
    }

    @Override
    public List<String> wipe(Collection<TableName> tables) {
        List<String> left = new ArrayList<>();
        for (TableName table : tables) {
            left.addAll(LakeTable.with(address, table, this::wipe));
        }
        if (address.folder().isEmpty()) {
            left.add(
                    "Old versions of objects in a bucket that keeps them, and what a catalog keeps of a table's past.");
        }
        return left;
    }

    /**
     * Files are listed before the fence is committed, and only those are deleted. So one that no
     * version has is of a load that has failed, or that the fence makes fail.
     */
    private List<String> wipe(LakeTable lake) throws Exception {
        List<String> left = new ArrayList<>();
        if (lake.version.notes() == null) {
            return left;
        }
        lake.join(file -> file.deleted().length > 0);
        lake.version.dropRemovedEntries();
        Storage storage = lake.version.storage();
        List<FileInfo> found = Maintenance.list(storage);
        commit(lake, fenced -> editInMirror(fenced, LakeEraser::withFence));
        Predicate<String> isNeedless = lake.version.forgetPast(left::add);
        Maintenance.delete(
                storage,
                found,
                (path, written) -> Maintenance.isStaged(storage, path) || isNeedless.test(path));
        return left;
    }

    private static Map<String, String> withFence(Map<String, String> properties) {
        Map<String, String> fenced = new HashMap<>(properties);
        fenced.put(FENCE, UUID.randomUUID().toString());
        return fenced;
    }

    private boolean editInMirror(LakeTable lake, UnaryOperator<Map<String, String>> edit) {
        StoredRows.part(lake);
        ofMirror(lake).editProperties(lake.name, edit);
        return true;
    }

    /** A row needs only these columns to be found, and its place to be left out of its file. */
    private Eraser ofOutlines(LakeTable lake, List<String> columns) throws IOException {
        StoredRows.part(lake).addOutlines(columns);
        lake.mirror.execute(
                "INSERT INTO %s SELECT %s, %s FROM %s"
                        .formatted(
                                StoredRows.LOADED,
                                RowOrigin.FILE,
                                RowOrigin.POSITION,
                                lake.mirror.sql()));
        return ofMirror(lake);
    }

    private Eraser ofMirror(LakeTable lake) {
        return lake.mirror.destination().eraser(clock);
    }

    private <T> T commit(TableName table, LakeTable.Work<T> edit) {
        return LakeTable.with(address, table, lake -> commit(lake, edit));
    }

    private static <T> T commit(LakeTable lake, LakeTable.Work<T> edit) throws Exception {
        return lake.commit(
                Rewrite.Rules.inOrderOf(lake.notes.order()),
                () -> {
                    lake.requireOwnNotes();
                    return edit.apply(lake);
                });
    }
}
