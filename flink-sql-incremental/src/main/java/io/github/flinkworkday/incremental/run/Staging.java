package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.job.ChangedValues;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.job.TextCheck;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** The scratch tables of one run, and the queries that fill them. Closing it drops them. */
@Internal
public final class Staging implements AutoCloseable {
    private final LoadDefinition load;
    private final WarehouseWriter target;
    private final Session session;
    private final Jobs jobs;
    private final List<ScratchTable> scratchTables = new ArrayList<>();
    private int functions;

    Staging(LoadDefinition load, WarehouseWriter target, Jobs jobs) {
        this.load = load;
        this.target = target;
        this.session = target.session();
        this.jobs = jobs;
    }

    /** For the rows that are to be committed. */
    public StagedRows stage(RowType type, List<String> key) {
        StagedRows rows = target.stage(type, key);
        scratchTables.add(rows.scratch());
        return rows;
    }

    /** For what the run works out on the way. */
    public ScratchTable createScratch(RowType type) {
        ScratchTable scratch = ScratchTable.create(session, load.table.schema(), type);
        scratchTables.add(scratch);
        return scratch;
    }

    /** For a {@link ChangedValues} that no other of this run shares. */
    String newFunctionName() {
        return ChangedValues.NAME + functions++;
    }

    /** Runs one job, which writes the rows of all the queries. */
    public void fill(ScratchTable scratch, List<String> queries) {
        jobs.run(
                String.format(
                        "INSERT INTO %s %s",
                        jobs.nameOf(scratch), String.join(" UNION ALL ", queries)),
                load.table);
        if (!scratch.wasWritten()) {
            // With a fixed job id, Flink answers a second job with the result of the first.
            throw Jobs.oneJobOnly("Flink did not run the job that loads " + load.table);
        }
    }

    /**
     * A feed's query for a scratch table that has the column {@link Feed#POSITION}.
     *
     * @param valueOf the expression for each of the other columns, by name
     * @param from all that follows FROM
     */
    public String select(Feed feed, RowType type, UnaryOperator<String> valueOf, String from) {
        Map<String, String> values = new HashMap<>();
        for (RowType.RowField field : type.getFields()) {
            String value =
                    field.getName().equals(Feed.POSITION)
                            ? String.valueOf(load.feeds.indexOf(feed))
                            : valueOf.apply(field.getName());
            // The planner would cut a TIME(3) that is cast to one.
            values.put(
                    field.getName(),
                    field.getType().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                            ? value
                            : FlinkSql.cast(value, field.getType()));
        }
        if (TextCheck.hasText(type)) {
            RowType checked =
                    new RowType(
                            type.getFields().stream()
                                    .filter(
                                            field ->
                                                    load.key.contains(field.getName())
                                                            || TextCheck.hasText(field.getType()))
                                    .collect(Collectors.toList()));
            jobs.define(
                    TextCheck.NAME,
                    new TextCheck(
                            checked,
                            checked.getFieldNames().containsAll(load.key) ? load.key : List.of()));
            values.put(
                    Feed.POSITION,
                    String.format(
                            "%s(%s, %s)",
                            TextCheck.NAME,
                            values.get(Feed.POSITION),
                            checked.getFieldNames().stream()
                                    .map(values::get)
                                    .collect(joining(", "))));
        }
        return String.format(
                "SELECT %s FROM %s",
                type.getFieldNames().stream().map(values::get).collect(joining(", ")), from);
    }

    @Override
    public void close() {
        scratchTables.forEach(ScratchTable::close);
    }
}
