package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.SourcePlans;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.job.ChangedValues;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/** The scratch tables of one run, and the queries that fill them. Closing it drops them. */
@Internal
public final class Staging implements AutoCloseable {
    private final LoadDefinition load;
    private final WarehouseWriter target;
    private final Session session;
    private final SourcePlans plans;
    private final Jobs jobs;
    private final List<ScratchTable> scratchTables = new ArrayList<>();
    private int functions;

    Staging(LoadDefinition load, WarehouseWriter target, SourcePlans plans, Jobs jobs) {
        this.plans = plans;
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

    public void fillByJob(ScratchTable scratch, String query) {
        jobs.run("INSERT INTO " + jobs.nameOf(scratch) + " " + query, load.table);
        if (!scratch.wasWritten()) {
            // With a fixed job id, Flink answers a second job with the result of the first.
            throw Jobs.oneJobOnly("Flink did not run the job that loads " + load.table);
        }
    }

    /**
     * Adds the rows of all the queries: within the warehouse where it can, and the rest by one job.
     */
    public void fill(ScratchTable scratch, List<FeedQuery> queries) {
        WarehouseCopy copy = new WarehouseCopy(session, jobs, scratch);
        List<FeedQuery> forFlink = new ArrayList<>();
        for (FeedQuery query : queries) {
            Optional<StoredTable> table =
                    plans.onlyTableOf(query.feed.source)
                            .filter(found -> query.feed.source.equals(query.feed.changes));
            if (table.isEmpty() || !copy.add(query.sql(load, scratch.type()), table.get())) {
                forFlink.add(query);
            }
        }
        List<FeedQuery> left =
                forFlink.size() == queries.size() || copy.keepUnlessInDoubt() ? forFlink : queries;
        if (!left.isEmpty()) {
            fillByJob(
                    scratch,
                    left.stream()
                            .map(query -> query.sqlThatChecksText(load, scratch.type(), jobs))
                            .collect(joining(" UNION ALL ")));
        }
    }

    @Override
    public void close() {
        scratchTables.forEach(ScratchTable::close);
    }
}
