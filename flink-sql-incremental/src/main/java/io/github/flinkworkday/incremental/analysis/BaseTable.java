package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/** A table under a load's views, and how the load can follow its changes. */
@Internal
public final class BaseTable {
    public final String name;

    /** Null for a table with a connector, or of another catalog. */
    public final @Nullable StoredTable stored;

    /** One for each way that its rows take into the load's table. */
    public final Set<Grouping> groupings = new LinkedHashSet<>();

    final Set<String> columnsRead = new HashSet<>();
    private @Nullable String obstacle;

    BaseTable(String name, @Nullable StoredTable stored) {
        this.name = name;
        this.stored = stored;
        if (stored == null) {
            obstacle = "it is outside the warehouse";
        } else if (!isLoaded()) {
            obstacle =
                    stored.isView()
                            ? "it is a view of the warehouse's own"
                            : "no load or pipeline fills it";
        }
    }

    /** Whether loads or pipelines fill it, whose commits can keep its old rows. */
    public boolean isLoaded() {
        return stored != null && stored.isBookkeeping(Bookkeeping.LOADED_AT);
    }

    /** Why a change of it means a whole evaluation, if it does. */
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** Those of the stored table that bear on the load. */
    public List<Column> columnsRead() {
        return requireNonNull(stored).columns().stream()
                .filter(column -> columnsRead.contains(column.name()))
                .collect(Collectors.toList());
    }

    void cannotBeFollowed(String reason) {
        if (obstacle == null) {
            obstacle = reason;
        }
    }
}
