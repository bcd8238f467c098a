package io.github.flinkworkday.incremental.scratch;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;

/**
 * The subtasks that have begun to fill a scratch table, kept in a table beside it, so that none
 * does so twice. Flink's attempt number cannot tell: it is zero again after a JobManager failover.
 */
final class StartedWriters {
    private StartedWriters() {}

    /** Refuses a subtask of a job that has run before, also at another parallelism. */
    static void enter(Session session, TableName scratch, int subtask, int parallelism) {
        TableName started = ScratchTable.startedWritersOf(scratch);
        String name = session.sql(started);
        session.inTransaction(
                () -> {
                    session.dialect().lockUntilCommit(session, started.name());
                    if (!session.tables().exists(started)) {
                        session.execute(
                                session.dialect()
                                        .createScratchTable(
                                                name, "subtask integer, parallelism integer"));
                    } else if (session.exists(
                            String.format(
                                    "%s WHERE subtask = %s OR parallelism <> %s",
                                    name, subtask, parallelism))) {
                        throw new IncrementalLoadException(
                                IncrementalLoadException.Kind.FAILED,
                                "A load's job was restarted, as after a JobManager failover, and would write its rows twice. Nothing was changed; run the load again.");
                    }
                    session.execute(
                            String.format(
                                    "INSERT INTO %s VALUES (%s, %s)", name, subtask, parallelism));
                });
    }
}
