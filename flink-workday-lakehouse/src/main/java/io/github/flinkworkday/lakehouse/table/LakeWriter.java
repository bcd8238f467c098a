package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;
import io.github.flinkworkday.lakehouse.format.Libraries;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** An open lake table. It holds no lock: a commit finds out whether a rival has been first. */
final class LakeWriter implements TableWriter {
    private final LakeTable lake;
    private final Mirror mirror;
    private final Clock clock;

    private Instant started;
    private @Nullable TableState state;

    LakeWriter(LakeTable lake, Clock clock) throws IOException {
        this.lake = lake;
        this.mirror = lake.mirror;
        this.clock = clock;
        this.started = clock.instant();
        lake.leftRows = lake.hasRows();
    }

    @Override
    public TableState state() {
        if (state == null) {
            state =
                    !lake.version.exists()
                            ? TableState.NONE
                            : call(
                                    () -> {
                                        new StoredRows(lake, false).addWitness();
                                        return mirror.warehouse.state(lake.name);
                                    });
        }
        return state;
    }

    @Override
    public Staged stage(RowType type, List<String> key) {
        return new LakeStaged(lake, type, key);
    }

    @Override
    public Optional<Object> greatest(String column) {
        return ask(List.of(column), table -> table.greatest(column));
    }

    @Override
    public List<List<Object>> distinct(List<String> columns, int limit) {
        return ask(columns, table -> table.distinct(columns, limit));
    }

    @Override
    public long count() {
        return ask(List.of(), OpenTable::count);
    }

    private <T> T ask(List<String> columns, Function<OpenTable, T> question) {
        return call(
                () -> {
                    new StoredRows(lake, true).addOutlines(columns);
                    try (OpenTable table = mirror.warehouse.read(lake.name)) {
                        return question.apply(table);
                    }
                });
    }

    @Override
    public void rehearse(RowType stagedType, Merge merge, Bookmark bookmark) {
        Libraries.run(
                lake.address,
                () -> {
                    check(stagedType, merge);
                    StoredRows rows = new StoredRows(lake, false);
                    if (adopts(merge)) {
                        rows.addAll();
                        rows.adoptKey(merge.key);
                    } else {
                        rows.addWitness();
                    }
                    try (TableWriter writer = mirror.warehouse.open(lake.name, clock)) {
                        writer.rehearse(stagedType, merge, bookmark);
                    }
                    if (!lake.version.exists() && lake.address.folder().isEmpty()) {
                        // The catalog's or the store's refusal is to come before the report is
                        // read.
                        lake.version.change(newColumns(stagedType, merge), Map.of());
                        lake.version.storage().requireWritable();
                    }
                });
    }

    /** Whether the merge goes into the rows of a table that someone else has made. */
    private boolean adopts(Merge merge) {
        return lake.version.exists() && lake.notes.commits().isEmpty() && !merge.isFullRefresh();
    }

    /** Of a table that does not exist yet. Its first commit adds any other that loads fill. */
    private RowType newColumns(RowType stagedType, Merge merge) {
        List<RowType.RowField> fields = new ArrayList<>(loadedColumns(stagedType, merge));
        fields.add(new RowType.RowField(Tables.LOADED_AT, Tables.LOAD_TIME));
        return (RowType) LakeTypes.storedAs(new RowType(fields), lake.address.format());
    }

    private static List<RowType.RowField> loadedColumns(RowType stagedType, Merge merge) {
        return stagedType.getFields().stream()
                .filter(field -> !merge.helperColumns.contains(field.getName()))
                .toList();
    }

    /** With rows, and with the stored ones that a new type or key must suit. */
    void rehearse(RowType stagedType, Merge merge, Bookmark bookmark, List<RowData> sample)
            throws IOException {
        check(stagedType, merge);
        boolean reshapes = reshapes(lake, stagedType, merge);
        StoredRows rows = new StoredRows(lake, false);
        if (reshapes) {
            rows.addAll();
        }
        if (adopts(merge)) {
            rows.adoptKey(merge.key);
        }
        mirror.warehouse.rehearse(lake.name, stagedType, merge, bookmark, sample);
        lake.rehearseStorage(newColumns(stagedType, merge));
    }

    @Override
    public CommitResult commit(Staged rows, Merge merge, Bookmark bookmark) {
        LakeStaged staged = (LakeStaged) rows;
        return call(
                () -> {
                    ScratchTable scratch = staged.collected();
                    long stagedRows = count(scratch);
                    CommitResult result =
                            lake.commit(
                                    new Rewrite.Rules(orderOf(merge), merge.renames),
                                    () -> {
                                        if (!lake.notes.hasBookmarkOf(lake.ownNotes)
                                                || (lake.leftRows && !lake.hasRows())) {
                                            throw new IncrementalLoadException(
                                                    Kind.BUSY,
                                                    "Someone else has loaded %s or moved its mark since this load began. Nothing was changed; run it again."
                                                            .formatted(lake.name));
                                        }
                                        check(scratch.type(), merge);
                                        return merge(staged, stagedRows, merge, bookmark);
                                    });
                    started = clock.instant();
                    state = null;
                    return result;
                });
    }

    private CommitResult merge(LakeStaged staged, long stagedRows, Merge merge, Bookmark bookmark)
            throws IOException {
        boolean whole =
                reshapes(lake, staged.collected().type(), merge)
                        || (!merge.renames.isEmpty() && !lake.address.format().hasFieldIds());
        StoredRows rows = new StoredRows(lake, !whole);
        List<Scope> scopes =
                whole || !merge.renames.isEmpty()
                        ? List.of(Scope.ALL)
                        : Stream.ofNullable(merge.complete).toList();
        rows.addReached(scopes, merge.key, staged.collected());
        if (adopts(merge)) {
            rows.adoptKey(merge.key);
        }
        try {
            return mergeInMirror(staged, stagedRows, merge, bookmark);
        } catch (IncrementalLoadException e) {
            if (e.getKind() != Kind.TOO_MANY_DELETES || scopes.contains(Scope.ALL)) {
                throw e;
            }
            // Among few rows any delete looks large, so only the whole table can say no.
            rows.addOutlines(
                    Stream.concat(
                                    merge.key.stream(),
                                    scopes.stream().flatMap(scope -> scope.columns.stream()))
                            .toList());
            return mergeInMirror(staged, stagedRows, merge, bookmark);
        }
    }

    private CommitResult mergeInMirror(
            LakeStaged staged, long stagedRows, Merge merge, Bookmark bookmark) throws IOException {
        // An earlier attempt has left only the winning row of each key.
        long losers = stagedRows - count(staged.collected());
        CommitResult result;
        try (TableWriter writer = mirror.warehouse.open(lake.name, clock)) {
            result = writer.commit(staged.inMirror, merge, bookmark);
        }
        mirror.session.execute(
                "UPDATE %s SET duration_ms = %s, rows_read = rows_read + %s, rows_unchanged = rows_unchanged + %3$s WHERE id = (SELECT max(id) FROM %1$s)"
                        .formatted(
                                mirror.session.sql(lake.name.log()),
                                Duration.between(started, clock.instant()).toMillis(),
                                losers));
        return new CommitResult(
                result.rows().plus(new RowCounts(losers, 0, 0, losers, 0)),
                result.marksBefore(),
                result.marksAfter(),
                result.addedColumns(),
                result.absentColumns().stream()
                        .filter(column -> !Mirror.isTracking(column))
                        .toList());
    }

    /**
     * Whether a merge may change stored rows that it does not reach, by a new type or a new kind of
     * table.
     */
    static boolean reshapes(LakeTable lake, RowType stagedType, Merge merge) {
        TableRecord record = new TableRecord(lake.notes.record());
        if (merge.isFullRefresh()
                || !record.has(TableRecord.Flag.STAMPED)
                || record.has(TableRecord.Flag.HISTORY) != (merge.mode == WriteMode.HISTORY)
                || lake.version.schema().asStruct().field(Tables.LOADED_AT) == null) {
            return true;
        }
        Format format = lake.address.format();
        Map<String, String> renames = lake.asStored(merge.renames);
        for (RowType.RowField stored : lake.version.columns().getFields()) {
            String name = renames.getOrDefault(stored.getName(), stored.getName());
            LogicalType type = Mirror.typeOf(stored, record, format);
            for (RowType.RowField staged : stagedType.getFields()) {
                if (staged.getName().equalsIgnoreCase(name)
                        && Widening.common(type, staged.getType())
                                .filter(common -> LakeTypes.isFor(stored.getType(), common, format))
                                .isEmpty()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Refuses what only a lake can't do. */
    private void check(RowType stagedType, Merge merge) throws IOException {
        if (!merge.childViews.isEmpty()) {
            throw invalid(
                    "child-views are for warehouses, and %s is a lake table. Remove that option, and unnest in the engine that reads it.",
                    lake.name);
        } else if (merge.changesRetention != null) {
            throw invalid(
                    "track-changes is for warehouses, and %s is a lake table. Remove that option. scd_type: SCD_TYPE_2 keeps old versions of rows in a lake too.",
                    lake.name);
        }
        List<RowType.RowField> loaded = loadedColumns(stagedType, merge);
        LakeTypes.schemaOf(new RowType(loaded), lake.address.format());
        loaded.stream()
                .map(RowType.RowField::getName)
                .filter(LakeWriter::isReserved)
                .findFirst()
                .ifPresent(
                        name -> {
                            throw invalid("A lake keeps the column name '%s' for itself.", name)
                                    .withRemedy(Remedy.RENAME_COLUMN)
                                    .withColumn(name);
                        });
        if (!merge.isFullRefresh()) {
            lake.requireOwnNotes();
        }
    }

    static boolean isReserved(String column) {
        String folded = column.toLowerCase(Locale.ROOT);
        return folded.equals(DataFiles.ROW_NUMBER) || Mirror.isTracking(folded);
    }

    private static List<String> orderOf(Merge merge) {
        return Stream.of(
                        merge.storageOrder,
                        merge.complete == null ? List.<String>of() : merge.complete.columns,
                        merge.sequence,
                        merge.key)
                .filter(columns -> !columns.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private long count(ScratchTable scratch) {
        return mirror.session.number("SELECT count(*) FROM " + mirror.session.sql(scratch.name()));
    }

    @Override
    public Instant nextCommitTime() {
        return new TableRecord(lake.ownNotes.record()).nextCommitTime(clock.instant());
    }

    @Override
    public void close() {
        Libraries.run(lake.address, lake::close);
    }

    private <T> T call(Callable<T> work) {
        return Libraries.call(lake.address, work);
    }
}
