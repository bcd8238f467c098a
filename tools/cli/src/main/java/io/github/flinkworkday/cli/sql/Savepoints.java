package io.github.flinkworkday.cli.sql;

import javax.annotation.Nullable;

import java.nio.file.Path;

/**
 * Where a script's streaming job starts from, and where it leaves its state.
 *
 * @param folder the URI under which a job that is stopped leaves a savepoint
 * @param start the URI of the savepoint that the script's first streaming job starts from
 * @param stateFolder where endless jobs are kept track of; null if they are not
 * @param forgetsState whether the state that was kept there is given up
 */
public record Savepoints(
        @Nullable String folder,
        @Nullable String start,
        @Nullable Path stateFolder,
        boolean forgetsState) {
    public static final Savepoints NONE =
            new Savepoints(null, null, null, /* forgetsState= */ false);

    /** For the jobs after a script's first. */
    Savepoints withoutStart() {
        return new Savepoints(folder, null, stateFolder, forgetsState);
    }

    boolean needStreamingInsert() {
        return folder != null || start != null || forgetsState;
    }
}
