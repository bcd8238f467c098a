package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/**
 * A load into a table with a connector. Its rows pass through a scratch table too, so that the
 * source is still read only once.
 */
@Internal
public final class ConnectorTarget {
    private final Run run;
    private final String table;
    private final RowType written;
    private final RowType columns;

    public ConnectorTarget(Run run) {
        this.run = run;
        this.table = run.sources.sql(run.load.table);
        this.written = run.jobs.writtenColumns(table);
        this.columns = RowColumns.without(Bookkeeping.LOADED_AT, written);
    }

    /** Refuses a definition that needs more than upserts. */
    public static void check(LoadDefinition load) {
        boolean onlyUpserts =
                load.write == WriteMode.UPSERT
                        && load.deleteWhen == null
                        && load.sequenceBy.isEmpty()
                        && load.group.isEmpty()
                        && !load.isSnapshot()
                        && !load.protect
                        && load.changesRetention == null;
        if (load.key.isEmpty()) {
            throw invalid(
                    "%s has a connector, so it needs a primary key: after a failure, a load writes the same rows again.",
                    load.table);
        } else if (!onlyUpserts) {
            throw invalid(
                    "%s has a connector, so its load can only be a stage that upserts by a 'load.cursor', without 'load.delete-when', 'load.sequence-by', 'load.group', 'load.protect' or 'load.track-changes'. Keep the table in the warehouse for those.",
                    load.table);
        }
    }

    public Evaluation evaluate() {
        return new CursorLoad(run, new RowQueries(run, columns)).evaluate();
    }

    public CommitResult commit(Evaluation evaluation) {
        String now = FlinkSql.constant(run.target.nextCommitTime());
        String values =
                written.getFieldNames().stream()
                        .map(name -> name.equals(Bookkeeping.LOADED_AT) ? now : FlinkSql.name(name))
                        .collect(joining(", "));
        String insert =
                String.format(
                        "INSERT %s %s SELECT %s FROM %s",
                        run.purpose == Run.Purpose.LOAD ? "INTO" : "OVERWRITE",
                        table,
                        values,
                        run.jobs.nameOf(evaluation.rows.scratch()));
        return run.target.commitElsewhere(
                evaluation.rows,
                evaluation.merge.build(),
                run.bookmark(),
                () -> {
                    refuseOverflow(evaluation.rows.scratch());
                    run.jobs.run(insert, run.load.table);
                });
    }

    private void refuseOverflow(ScratchTable rows) {
        for (RowType.RowField column : columns.getFields()) {
            if (Widening.holds(column.getType(), rows.column(column.getName()).type())) {
                continue;
            }
            for (String extreme : List.of("min", "max")) {
                String query =
                        String.format(
                                "SELECT %s(%s) FROM %s",
                                extreme, quote(column.getName()), run.session.sql(rows.name()));
                Optional<BigDecimal> value =
                        run.session
                                .query(query, row -> Optional.ofNullable(row.getBigDecimal(1)))
                                .get(0);
                if (value.isPresent() && !Values.fits(column.getType(), value.get())) {
                    throw invalid(
                            "A value for column '%s' of %s is too large for its type %s. Nothing was changed. Widen the column, or correct the source.",
                            column.getName(), run.load.table, column.getType());
                }
            }
        }
    }
}
