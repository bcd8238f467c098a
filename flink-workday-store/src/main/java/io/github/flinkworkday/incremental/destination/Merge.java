package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How staged rows land in their table. Only the staged columns are written and compared; the
 * table's others keep their values. The builder's methods say what each part means.
 */
@Internal
public final class Merge {
    /** What becomes of the rows and columns that the table has. */
    @Internal
    public enum Refresh {
        /** They stay, unless the merge says otherwise. */
        NONE,
        /**
         * The staged rows become the contents, and their columns and key the shape. A history keeps
         * its versions, and any table its soft-deleted rows and the columns that a person added.
         * The marks start over.
         */
        FULL,
        /** The same, and soft-deleted rows go too. */
        REBUILD
    }

    /** Which stored rows a staged one with their key replaces. */
    @Internal
    public enum Replaces {
        ANY,
        /** Those whose sequence is not greater. */
        NOT_NEWER,
        /**
         * The same, and it fails if a row's sequence has turned NULL, since its edits would all
         * lose.
         */
        NOT_NEWER_OR_FAILS
    }

    /** How long old rows are kept, unless a person says otherwise. */
    public static final Duration DEFAULT_CHANGES_RETENTION = Duration.ofDays(35);

    public final WriteMode mode;
    public final List<String> key;
    public final List<String> sequence;
    public final Replaces replaces;
    public final @Nullable String tieBreaker;
    public final @Nullable String aliveOnlyFlag;
    public final @Nullable String deleteFlag;
    public final Set<String> helperColumns;
    public final Set<String> uncompared;
    public final @Nullable Scope correctable;
    public final @Nullable Scope replaceable;
    public final @Nullable Scope complete;
    public final DeleteGuard guard;
    public final boolean softDeletes;
    public final @Nullable Instant amendsSince;
    public final Refresh refresh;
    public final boolean keepsShape;
    public final Map<String, String> renames;
    public final Map<String, String> childViews;
    public final List<String> storageOrder;
    public final @Nullable Duration changesRetention;
    public final @Nullable Instant versionTime;

    private Merge(Builder given) {
        mode = given.mode;
        key = given.key;
        sequence = given.sequence;
        replaces = given.replaces;
        tieBreaker = given.tieBreaker;
        aliveOnlyFlag = given.aliveOnlyFlag;
        deleteFlag = given.deleteFlag;
        helperColumns = Set.copyOf(given.helperColumns);
        uncompared = Set.copyOf(given.uncompared);
        correctable = given.correctable;
        replaceable = given.replaceable;
        complete =
                given.refresh == Refresh.NONE || given.keepsUncovered ? given.complete : Scope.ALL;
        changesRetention = given.changesRetention;
        versionTime = given.versionTime;
        guard = given.guard;
        softDeletes = given.softDeletes;
        amendsSince = given.amendsSince;
        refresh = given.refresh;
        keepsShape = given.keepsShape;
        renames = Map.copyOf(given.renames);
        childViews = Map.copyOf(given.childViews);
        storageOrder = given.storageOrder;
    }

    /**
     * Without a key nothing can be replaced: rows are appended or, within a complete scope, become
     * its contents, as a multiset.
     */
    public static Builder of(WriteMode mode, List<String> key) {
        return new Builder(mode, key);
    }

    public boolean isFullRefresh() {
        return refresh != Refresh.NONE;
    }

    public boolean isRebuild() {
        return refresh == Refresh.REBUILD;
    }

    /** Collects the parts of one merge. */
    @Internal
    public static final class Builder {
        private final WriteMode mode;
        private final List<String> key;
        private final Set<String> helperColumns = new HashSet<>();
        private final Set<String> uncompared = new HashSet<>();
        private final Map<String, String> renames = new HashMap<>();
        private final Map<String, String> childViews = new HashMap<>();
        private List<String> sequence = List.of();
        private List<String> storageOrder = List.of();
        private Replaces replaces = Replaces.ANY;
        private @Nullable String tieBreaker;
        private @Nullable String aliveOnlyFlag;
        private @Nullable String deleteFlag;
        private @Nullable Scope correctable;
        private @Nullable Scope replaceable;
        private @Nullable Scope complete;
        private DeleteGuard guard = DeleteGuard.NONE;
        private boolean softDeletes;
        private @Nullable Instant amendsSince;
        private Refresh refresh = Refresh.NONE;
        private boolean keepsShape;
        private boolean keepsUncovered;
        private @Nullable Duration changesRetention;
        private @Nullable Instant versionTime;

        private Builder(WriteMode mode, List<String> key) {
            this.mode = mode;
            this.key = List.copyOf(key);
        }

        /**
         * Of several staged rows with one key, the one with the greatest values here wins (NULL is
         * the least; {@link WriteMode#INSERT_NEW} takes the least). Two that tie and differ stop
         * the commit.
         */
        public Builder sequenceBy(List<String> columns) {
            sequence = List.copyOf(columns);
            return this;
        }

        public Builder replacing(Replaces rows) {
            replaces = rows;
            return this;
        }

        /**
         * Of staged rows that tie in their sequence, one with the greatest value of this helper
         * column wins, and none stops the commit.
         */
        public Builder breakTiesBy(String column) {
            tieBreaker = column;
            return helperColumn(column);
        }

        /**
         * Rows with TRUE in this helper column keep their key from being deleted, and are not
         * loaded.
         */
        public Builder aliveOnlyWhen(String column) {
            aliveOnlyFlag = column;
            return helperColumn(column);
        }

        /** A winning row with TRUE in this helper column deletes its key. */
        public Builder deleteWhen(String column) {
            deleteFlag = column;
            return helperColumn(column);
        }

        /** A staged column that is not for the table. */
        public Builder helperColumn(String column) {
            helperColumns.add(column);
            return this;
        }

        /** A column whose change alone is no change of the row. */
        public Builder ignoreChangesOf(String column) {
            uncompared.add(column);
            return this;
        }

        /** A stored row in this scope is replaced even if it is newer: it was corrected. */
        public Builder correctWithin(Scope scope) {
            correctable = scope;
            return this;
        }

        /** Whatever else holds, a stored row outside this scope is not replaced. For backfills. */
        public Builder replaceOnlyWithin(Scope scope) {
            replaceable = scope;
            return this;
        }

        /** Every row of this scope is staged, so the stored ones that are not are deleted. */
        public Builder deleteMissing(Scope scope) {
            complete = scope;
            return this;
        }

        /**
         * Limits the deletes of missing and of flagged rows together. Without a complete scope,
         * their share is that of the whole table.
         */
        public Builder guard(DeleteGuard limits) {
            guard = limits;
            return this;
        }

        /** A deleted row stays, with {@code _deleted_at} set until its key returns. */
        public Builder softDeletes() {
            softDeletes = true;
            return this;
        }

        /**
         * In a history, a version that began at this time or later is changed in place. For the
         * later commits of one load, which together should leave what a single commit would.
         */
        public Builder amendVersionsSince(Instant time) {
            amendsSince = time;
            return this;
        }

        public Builder refresh(Refresh kind) {
            refresh = kind;
            return this;
        }

        /** The table was declared by a person: its columns and key stay as they are. */
        public Builder keepShape() {
            keepsShape = true;
            return this;
        }

        /**
         * Before all else, a stored column gets a new name, by which the rest of the merge calls
         * it. Two may swap.
         */
        public Builder rename(String stored, String name) {
            renames.put(stored, name);
            return this;
        }

        /**
         * Keeps a view, in the table's schema, with a row for each element of a list. Views of
         * earlier merges that this one lacks are dropped.
         */
        public Builder childView(String column, String view) {
            childViews.put(column, view);
            return this;
        }

        /**
         * Later merges mostly change rows that are close in these columns, so a destination that
         * keeps files sorts by them.
         */
        public Builder storeInOrderOf(List<String> columns) {
            storageOrder = List.copyOf(columns);
            return this;
        }

        /** Even a full refresh deletes missing rows only as {@link #deleteMissing} says. */
        public Builder keepUncovered() {
            keepsUncovered = true;
            return this;
        }

        /**
         * The table has a view {@code <table>_changes}, which also shows rows as they were before
         * each update or delete, for so long.
         */
        public Builder trackChanges(Duration retention) {
            changesRetention = retention;
            return this;
        }

        /**
         * In a history, versions begin and end at this time, which is after the last commit's, and
         * not at this commit's own.
         */
        public Builder dateVersionsAt(Instant time) {
            versionTime = time;
            return this;
        }

        public Merge build() {
            return new Merge(this);
        }
    }
}
