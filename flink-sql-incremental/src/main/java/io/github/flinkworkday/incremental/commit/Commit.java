package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.log.Advance;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What one transaction is to do with the rows of a scratch table. Only the scratch table's columns
 * are written and compared; the table's others keep their values.
 */
@Internal
public final class Commit {
    final WriteMode mode;
    final List<String> key;
    final Set<String> helperColumns = new HashSet<>();
    final Set<String> uncompared = new HashSet<>();
    final Map<String, String> properties = new HashMap<>();
    final List<Advance> progress = new ArrayList<>();
    List<String> sequence = List.of();
    @Nullable Scope correctable;
    boolean comparesSequence;
    boolean refusesLostSequence;
    boolean softDeletes;
    boolean fullRefresh;
    boolean rebuilds;
    boolean restartsMark;
    boolean keepsShape;
    DeleteGuard guard = DeleteGuard.NONE;
    String origin = "load";
    @Nullable Instant amendsSince;
    @Nullable String tieBreaker;
    @Nullable Scope replaceable;
    @Nullable Scope complete;
    @Nullable String aliveOnlyFlag;
    @Nullable String deleteFlag;
    @Nullable LogicalType cursorType;

    private Commit(WriteMode mode, List<String> key) {
        this.mode = mode;
        this.key = List.copyOf(key);
    }

    /**
     * Without a key nothing can be replaced: rows are appended or, with {@link #deleteMissing},
     * become the table's contents, as a multiset.
     */
    public static Commit of(WriteMode mode, List<String> key) {
        return new Commit(mode, key);
    }

    /**
     * Of several loaded rows with one key, the one with the greatest values here wins (NULL is the
     * least; {@link WriteMode#INSERT_NEW} takes the least). Two that tie and differ stop the
     * commit.
     */
    public Commit sequenceBy(List<String> columns) {
        this.sequence = List.copyOf(columns);
        return this;
    }

    /**
     * Of loaded rows that tie in their sequence, one with the greatest value of this helper column
     * wins, and none stops the commit.
     */
    public Commit breakTiesBy(String column) {
        this.tieBreaker = column;
        return helperColumn(column);
    }

    /** A stored row is replaced only by one whose {@link #sequenceBy} values are not less. */
    public Commit keepNewerRows() {
        this.comparesSequence = true;
        return this;
    }

    /** Fails if a stored row's first sequence column has turned NULL: its edits would all lose. */
    public Commit refuseLostSequence() {
        this.refusesLostSequence = true;
        return this;
    }

    /** Despite {@link #keepNewerRows}, a stored row in this range is replaced: it was corrected. */
    public Commit correctWithin(Scope covered) {
        this.correctable = covered;
        return this;
    }

    /** Whatever else holds, a stored row outside this range is not replaced. For backfills. */
    public Commit replaceOnlyWithin(Scope range) {
        this.replaceable = range;
        return this;
    }

    /**
     * In a history, a version that began at this time or later is changed in place. For the later
     * commits of one load, which together should leave what a single commit would.
     */
    public Commit amendVersionsSince(Instant time) {
        this.amendsSince = time;
        return this;
    }

    /** The load has every row of this scope, so the stored ones that it lacks are deleted. */
    public Commit deleteMissing(Scope scope, DeleteGuard deleteGuard) {
        this.complete = scope;
        return guardDeletes(deleteGuard);
    }

    /**
     * Limits the deletes of missing and of flagged rows together. Without {@link #deleteMissing},
     * their share is that of the whole table.
     */
    public Commit guardDeletes(DeleteGuard deleteGuard) {
        this.guard = deleteGuard;
        return this;
    }

    /** Rows with TRUE in this column keep their key from being deleted, and are not loaded. */
    public Commit aliveOnlyWhen(String booleanColumn) {
        this.aliveOnlyFlag = booleanColumn;
        return helperColumn(booleanColumn);
    }

    /** A winning row with TRUE in this column deletes its key. */
    public Commit deleteWhen(String booleanColumn) {
        this.deleteFlag = booleanColumn;
        return helperColumn(booleanColumn);
    }

    /** A deleted row stays, with {@code _deleted_at} set until its key returns. */
    public Commit softDeletes() {
        this.softDeletes = true;
        return this;
    }

    /** A column of the scratch table that is not for the table. */
    public Commit helperColumn(String column) {
        helperColumns.add(column);
        return this;
    }

    /** A column whose change alone is no change of the row. */
    public Commit ignoreChangesOf(String column) {
        uncompared.add(column);
        return this;
    }

    /**
     * The rows become the table's contents, and their columns and key its shape; a history keeps
     * its versions, and any table its soft-deleted rows and the columns that a person added. The
     * mark and the properties start over. Guarded only if {@link #deleteMissing} says so.
     */
    public Commit fullRefresh() {
        this.fullRefresh = true;
        return this;
    }

    /**
     * A {@link #fullRefresh} that keeps no row which the load lacks, not even a soft-deleted one. A
     * history stays, and so do a person's columns.
     */
    public Commit rebuild() {
        this.rebuilds = true;
        return fullRefresh();
    }

    /** The table was declared by a person: its columns and key stay as they are. */
    public Commit keepShape() {
        this.keepsShape = true;
        return this;
    }

    /** The type of the log's marks. Without one, an existing log stays and a new one has text. */
    public Commit cursorType(LogicalType type) {
        this.cursorType = type;
        return this;
    }

    /** Adds a row to the log. Without any, one is written that leaves the mark alone. */
    public Commit progress(Advance made) {
        progress.add(made);
        return this;
    }

    /** The marks become this commit's own, even if they are lower, or none. All else stays. */
    public Commit restartMark() {
        this.restartsMark = true;
        return this;
    }

    /** The log's word for this commit, such as {@code backfill}. */
    public Commit origin(String word) {
        this.origin = word;
        return this;
    }

    /** Stores a value with the table; null removes it. Other properties stay. */
    public Commit property(String name, @Nullable String value) {
        properties.put(name, value);
        return this;
    }

    /** The scope in which missing rows are deleted, if there is one. */
    Optional<Scope> completeScope() {
        return fullRefresh ? Optional.of(Scope.ALL) : Optional.ofNullable(complete);
    }

    List<Column> loadedColumns(ScratchTable scratch) {
        List<Column> columns = new ArrayList<>(scratch.columns());
        columns.removeIf(column -> helperColumns.contains(column.name()));
        return columns;
    }

    List<String> loadedNames(ScratchTable scratch) {
        return loadedColumns(scratch).stream().map(Column::name).collect(Collectors.toList());
    }
}
