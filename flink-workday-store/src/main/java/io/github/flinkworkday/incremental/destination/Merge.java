package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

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

    public final TableDefinition table;
    public final Roles roles;
    public final Replacement replacement;
    public final Removal removal;
    public final Refresh refresh;
    public final Map<String, String> renames;

    private Merge(Builder given) {
        table = given.table;
        roles = new Roles(given);
        replacement = new Replacement(given);
        removal = new Removal(given);
        refresh = given.refresh;
        renames = Map.copyOf(given.renames);
    }

    /** What some staged columns say about their row. */
    @Internal
    public static final class Roles {
        public final List<String> sequence;
        public final @Nullable String tieBreaker;
        public final @Nullable String aliveOnlyFlag;
        public final @Nullable String deleteFlag;
        public final List<String> deleteReasons;
        public final Set<String> helperColumns;

        private Roles(Builder given) {
            sequence = given.sequence;
            tieBreaker = given.tieBreaker;
            aliveOnlyFlag = given.aliveOnlyFlag;
            deleteFlag = given.deleteFlag;
            deleteReasons = given.deleteReasons;
            helperColumns = Set.copyOf(given.helperColumns);
        }
    }

    /** When a staged row replaces the stored one of its key, and how a history dates that. */
    @Internal
    public static final class Replacement {
        public final Replaces replaces;
        public final Set<String> uncompared;
        public final @Nullable Scope correctable;
        public final @Nullable Scope replaceable;
        public final @Nullable Instant amendsSince;
        public final @Nullable Instant versionTime;

        private Replacement(Builder given) {
            replaces = given.replaces;
            uncompared = Set.copyOf(given.uncompared);
            correctable = given.correctable;
            replaceable = given.replaceable;
            amendsSince = given.amendsSince;
            versionTime = given.versionTime;
        }
    }

    /** What becomes of the stored rows that are not staged. */
    @Internal
    public static final class Removal {
        public final @Nullable Scope complete;
        public final @Nullable Scope spared;
        public final @Nullable Archive archive;
        public final DeleteGuard guard;

        private Removal(Builder given) {
            complete =
                    given.refresh == Refresh.NONE || given.keepsUncovered
                            ? given.complete
                            : Scope.ALL;
            spared = given.spared;
            archive = given.archive;
            guard = given.guard;
        }
    }

    public static Builder into(TableDefinition table) {
        return new Builder(table);
    }

    /** Into a table that has no more than a way of writing and a key. */
    public static Builder of(WriteMode mode, List<String> key) {
        return into(new TableDefinition(mode, key));
    }

    public List<String> key() {
        return table.key;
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
        private final TableDefinition table;
        private final Set<String> helperColumns = new HashSet<>();
        private final Set<String> uncompared = new HashSet<>();
        private final Map<String, String> renames = new HashMap<>();
        private List<String> sequence = List.of();
        private Replaces replaces = Replaces.ANY;
        private @Nullable String tieBreaker;
        private @Nullable String aliveOnlyFlag;
        private @Nullable String deleteFlag;
        private List<String> deleteReasons = List.of();
        private @Nullable Scope correctable;
        private @Nullable Scope replaceable;
        private @Nullable Scope complete;
        private @Nullable Scope spared;
        private @Nullable Archive archive;
        private DeleteGuard guard = DeleteGuard.NONE;
        private @Nullable Instant amendsSince;
        private Refresh refresh = Refresh.NONE;
        private boolean keepsUncovered;
        private @Nullable Instant versionTime;

        private Builder(TableDefinition table) {
            this.table = table;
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

        /** The same without a key: it deletes the missing rows that equal it in these columns. */
        public Builder deleteWhen(String column, List<String> reasons) {
            deleteReasons = List.copyOf(reasons);
            return deleteWhen(column);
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

        /**
         * Before all else, a stored column gets a new name, by which the rest of the merge calls
         * it. Two may swap.
         */
        public Builder rename(String stored, String name) {
            renames.put(stored, name);
            return this;
        }

        /** Even a full refresh deletes missing rows only as {@link #deleteMissing} says. */
        public Builder keepUncovered() {
            keepsUncovered = true;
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

        /**
         * A stored row in this scope stays even if it is missing. Without a key it goes if a new
         * row has its value in the scope's column, since that may be its edited form.
         */
        public Builder spare(Scope scope) {
            spared = scope;
            return this;
        }

        /** Missing rows move there, unless the table itself keeps deleted rows. */
        public Builder keepRemovedIn(Archive place) {
            archive = place;
            return this;
        }

        public Merge build() {
            return new Merge(this);
        }
    }
}
