package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.bundle.Setting;
import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Failures;
import io.github.flinkworkday.cli.console.ProgressDisplay;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.connector.source.UpdateStatus;
import io.github.flinkworkday.connector.upsert.Metadata;
import io.github.flinkworkday.incremental.commit.Commit;
import io.github.flinkworkday.incremental.commit.WriteMode;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads updates of one report into scratch tables, with every column that the rows turn out to
 * have.
 */
final class ReportReader {
    /** TRUE for a row that a sweep saw past its range: alive, but not to be loaded yet. */
    static final String WAITING = "_workday_waiting";

    /** Of two versions with one sequence value, the one fetched later wins. */
    private static final String FETCHED_AT = "_workday_fetched_at";

    /** TRUE for a row that {@code row_filter} rejects. */
    private static final String REJECTED = "_workday_rejected";

    private static final int MOST_READS = 5;

    /** A whole update's rows, and a commit that knows their key and their helper columns. */
    record Batch(ScratchTable scratch, UpdateStatus status, Commit commit)
            implements AutoCloseable {
        @Override
        public void close() {
            scratch.close();
        }
    }

    private final Feed feed;
    private final ReportColumns columns;
    private final FlinkTarget flink;
    private final Console console;
    private long requests;
    @Nullable private UpdateStatus previous;

    ReportReader(Feed feed, ReportColumns columns, FlinkTarget flink, Console console) {
        this.feed = feed;
        this.columns = columns;
        this.flink = flink;
        this.console = console;
    }

    /** Asks the report for its XSD. */
    static Optional<ReportSchema> schemaOf(Feed feed) {
        try (InterruptibleInspector inspector =
                new InterruptibleInspector(feed.options.endpoint())) {
            return inspector.schema();
        }
    }

    /** A listener for an update that is read in one piece. */
    static Consumer<Optional<UpdateStatus>> showingOn(ProgressDisplay display) {
        return status ->
                status.ifPresent(known -> display.show(known.shareRead, known.windows, known.rows));
    }

    /** The report requests of all reads so far, as far as they have been counted. */
    long requests() {
        return requests;
    }

    /** Reads an update only to learn its fields. */
    void survey(UpdatePlan plan, Consumer<Optional<UpdateStatus>> listener) {
        console.say(
                feed.name()
                        + ": The report has no XSD, so its columns come from its rows, as text"
                        + (feed.isIncremental() ? " except for the cursor." : "."));
        ReadJob job = new ReadJob(flink, feed.name() + " (columns)");
        ReportTable table = columns.table();
        PlannedUpdate.rows(
                        job.env(),
                        feed.name(),
                        table,
                        plan,
                        List.of(),
                        InternalTypeInfo.of(table.layout.type),
                        null)
                .sinkTo(new DiscardingSink<>());
        columns.learn(run(job, listener).fields);
    }

    Batch read(UpdatePlan plan, Session session, Consumer<Optional<UpdateStatus>> listener) {
        AmbiguousKeys ambiguous = new AmbiguousKeys();
        for (int reads = 1; reads <= MOST_READS; reads++) {
            Batch batch = readOnce(plan, session, listener);
            try {
                if (columns.learn(batch.status().fields)) {
                    console.say(
                            feed.name()
                                    + ": The rows have fields that no XSD lists. Reading again to load them, as text.");
                } else if (ambiguous.foundIn(session, batch.scratch(), columns.table())) {
                    console.say(
                            feed.name()
                                    + ": Two responses have different rows with one key. Reading again to tell an edit from a wrong key.");
                } else {
                    previous = batch.status();
                    return batch;
                }
            } catch (RuntimeException e) {
                batch.close();
                throw e;
            }
            batch.close();
        }
        throw new CommandException(
                ExitStatus.TRY_AGAIN,
                "The report changed during each of "
                        + MOST_READS
                        + " reads. Try again when it is quieter.",
                null);
    }

    private Batch readOnce(
            UpdatePlan plan, Session session, Consumer<Optional<UpdateStatus>> listener) {

        ReportTable table = columns.table();

        Commit commit =
                Commit.of(modeOf(table), table.layout.key).sequenceBy(table.layout.sequence);
        RowType type = table.layout.type;
        List<Metadata> metadata = new ArrayList<>();
        if (!table.layout.key.isEmpty()) {
            metadata.add(Metadata.FETCHED_AT);
            type = with(type, FETCHED_AT, Metadata.FETCHED_AT.type(table).getLogicalType());
            commit.breakTiesBy(FETCHED_AT);
        }
        if (plan.kind.findsDeletes() && table.rules.cursor != null) {
            metadata.add(Metadata.WAITING);
            type = with(type, WAITING, new BooleanType());
            commit.aliveOnlyWhen(WAITING);
        }
        ReadJob job = new ReadJob(flink, feed.name());
        DataStream<RowData> rows =
                PlannedUpdate.rows(
                        job.env(),
                        feed.name(),
                        table,
                        plan,
                        metadata,
                        InternalTypeInfo.of(type),
                        previous);
        Setting filter = feed.report.table().rowFilter();
        if (filter != null && !table.layout.key.isEmpty()) {
            RowType flagged = with(type, REJECTED, new BooleanType());
            rows = new RowFilter(filter, table).flagOthers(rows, type, flagged);
            type = flagged;
            commit.deleteWhen(REJECTED);
        } else if (filter != null) {
            rows = new RowFilter(filter, table).keepMatching(rows, type);
        }
        ScratchTable scratch = ScratchTable.create(session, feed.table().schema(), type);
        try {
            rows.sinkTo(scratch.sink())
                    .name(feed.name() + ": scratch table")
                    .setParallelism(rows.getParallelism());
            return new Batch(scratch, run(job, listener), commit);
        } catch (RuntimeException e) {
            scratch.close();
            throw filter != null && e instanceof CommandException failure
                    ? new RowFilter(filter, table).blame(failure)
                    : e;
        }
    }

    private UpdateStatus run(ReadJob job, Consumer<Optional<UpdateStatus>> listener) {
        long before = requests;
        try {
            UpdateStatus last =
                    job.run(
                            status -> {
                                status.ifPresent(known -> requests = before + known.requests);
                                listener.accept(status);
                            });
            requests = before + last.requests;
            return last;
        } catch (CommandException e) {
            boolean badValue =
                    Failures.find(e, WorkdayException.class)
                            .filter(cause -> cause.getRemedy() == Remedy.CHANGE_TYPE)
                            .isPresent();
            // Without an XSD only the cursor has a type, and DATE is a guess.
            if (badValue && columns.areUnknown() && hasDateCursor()) {
                throw new CommandException(
                        e.status(),
                        e.getMessage()
                                + " If the cursor has a time of day, set cursor.prompt-type under options, to date or date-time.",
                        e);
            }
            throw e;
        }
    }

    private boolean hasDateCursor() {
        Cursor cursor = columns.table().rules.cursor;
        return cursor != null && !cursor.timeline.timestampCursor;
    }

    private WriteMode modeOf(ReportTable table) {
        if (table.layout.key.isEmpty()) {
            return WriteMode.APPEND;
        }
        return feed.report.table().history() ? WriteMode.HISTORY : WriteMode.UPSERT;
    }

    private static RowType with(RowType type, String helper, LogicalType helperType) {
        Map<String, LogicalType> fields = Types.fieldsOf(type);
        fields.put(helper, helperType);
        return Types.rowOf(fields);
    }
}
