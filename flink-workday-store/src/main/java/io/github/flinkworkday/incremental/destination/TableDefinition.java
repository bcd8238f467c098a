package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What a table is, whichever rows come. A {@link Merge} says how those of one commit land in it.
 */
@Internal
public final class TableDefinition {
    /** How long old rows are kept, unless a person says otherwise. */
    public static final Duration DEFAULT_CHANGES_RETENTION = Duration.ofDays(35);

    public final WriteMode mode;
    public final List<String> key;
    private boolean softDeletes;
    private boolean declared;
    private boolean alterable;
    private Map<String, String> childViews = Map.of();
    private List<String> storageOrder = List.of();
    private @Nullable Duration changesRetention;

    /**
     * Without a key nothing can be replaced: rows are appended or, within a complete scope, become
     * its contents, as a multiset.
     */
    public TableDefinition(WriteMode mode, List<String> key) {
        this.mode = mode;
        this.key = List.copyOf(key);
    }

    /** A deleted row stays, with {@code _deleted_at} set until its key returns. */
    public TableDefinition withSoftDeletes() {
        return with(copy -> copy.softDeletes = true);
    }

    /** A person has declared the table: its columns and key stay as they are. */
    public TableDefinition asDeclared() {
        return with(copy -> copy.declared = true);
    }

    /**
     * Each of these columns has a view of the given name, with a row for each element of its list.
     * Views of earlier definitions that this one lacks are dropped.
     */
    public TableDefinition withChildViews(Map<String, String> views) {
        return with(copy -> copy.childViews = Map.copyOf(views));
    }

    /**
     * Merges mostly change rows that are close in these columns, so a destination that keeps files
     * sorts by them.
     */
    public TableDefinition storedInOrderOf(List<String> columns) {
        return with(copy -> copy.storageOrder = List.copyOf(columns));
    }

    /**
     * A view {@code <table>_changes} also shows rows as they were before each update or delete, for
     * so long. Null for no such view.
     */
    public TableDefinition trackingChangesFor(@Nullable Duration retention) {
        return with(copy -> copy.changesRetention = retention);
    }

    /**
     * A stored table may take a new key that its rows allow, or begin a history, without a full
     * refresh.
     */
    public TableDefinition asAlterable() {
        return with(copy -> copy.alterable = true);
    }

    public boolean isAlterable() {
        return alterable;
    }

    public boolean keepsHistory() {
        return mode == WriteMode.HISTORY;
    }

    public boolean hasSoftDeletes() {
        return softDeletes;
    }

    public boolean isDeclared() {
        return declared;
    }

    public Map<String, String> childViews() {
        return childViews;
    }

    public List<String> storageOrder() {
        return storageOrder;
    }

    public @Nullable Duration changesRetention() {
        return changesRetention;
    }

    private TableDefinition with(Consumer<TableDefinition> change) {
        TableDefinition copy = new TableDefinition(mode, key);
        copy.softDeletes = softDeletes;
        copy.declared = declared;
        copy.alterable = alterable;
        copy.childViews = childViews;
        copy.storageOrder = storageOrder;
        copy.changesRetention = changesRetention;
        change.accept(copy);
        return copy;
    }
}
