package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.Set;

/**
 * The table that takes the rows which a merge deletes for being missing. It is made with its first
 * row, and loses a row that comes back.
 */
@Internal
public final class Archive {
    public static final String REMOVED_AT = "_removed_at";
    public static final String RUN_ID = "_run_id";

    /** The property by which such a table names the one whose rows it has. */
    public static final String OWNER = "removed-from";

    public final TableName name;
    public final String runId;
    public final @Nullable Duration keptFor;
    public final Set<String> withheld;

    /**
     * @param keptFor null for ever
     * @param withheld the columns whose stored values must be gone after this commit, from the
     *     archive too
     */
    public Archive(TableName name, String runId, @Nullable Duration keptFor, Set<String> withheld) {
        this.name = name;
        this.runId = runId;
        this.keptFor = keptFor;
        this.withheld = Set.copyOf(withheld);
    }
}
