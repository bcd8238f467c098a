package io.github.flinkworkday.incremental.pit;

import io.github.flinkworkday.incremental.analysis.Digest;
import io.github.flinkworkday.incremental.definition.PitDefinition;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.run.Run;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * The dates or times of {@code pit.snapshots}. They have no cursor, since one may be added in the
 * past or taken away: every load reads them all.
 */
final class PitSnapshots {
    /**
     * A digest of those that the last load read, which spares a scan of the table while they stay
     * the same.
     */
    private static final String LOADED = "snapshots";

    private final Run run;
    private final String all;
    private final String stored;
    private final boolean differ;

    PitSnapshots(Run run, PitDefinition.SnapshotColumn source, LogicalType type) {
        this.run = run;
        Session session = run.session;
        ScratchTable times =
                run.staging.createScratch(
                        new RowType(List.of(new RowType.RowField(PitDefinition.PIT_TIME, type))));
        Optional<Column> column = run.storedColumn(source.table, source.column);
        if (column.isPresent()) {
            session.execute(
                    String.format(
                            "INSERT INTO %s SELECT DISTINCT %s FROM %s",
                            session.sql(times.name()),
                            quote(column.get().name()),
                            session.sql(source.table)));
        } else {
            run.staging.fillByJob(
                    times,
                    String.format(
                            "SELECT %s FROM %s",
                            FlinkSql.cast(run.types.nameOf(source.table, source.column), type),
                            run.sources.sql(source.table)));
        }
        session.dialect().analyze(session, times.name(), List.of(PitDefinition.PIT_TIME));
        this.all =
                String.format(
                        "SELECT DISTINCT pit_time FROM %s WHERE pit_time IS NOT NULL",
                        session.sql(times.name()));
        this.stored = "SELECT pit_time FROM " + session.sql(run.load.table);
        String digest = Digest.of(session.strings(all + " ORDER BY 1"));
        this.differ = !digest.equals(run.properties.put(LOADED, digest));
    }

    /** A query for their {@code pit_time}. */
    String all() {
        return all;
    }

    /** A query for those that the table lacks, if there are any. */
    Optional<String> added() {
        return Optional.of(all + " EXCEPT " + stored).filter(this::hasRows);
    }

    boolean anyIsGone() {
        return hasRows(stored + " EXCEPT " + all);
    }

    private boolean hasRows(String query) {
        return differ && run.session.exists("(" + query + ") AS times");
    }
}
