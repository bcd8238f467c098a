package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.bundle.Setting;
import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Failures;
import io.github.flinkworkday.cli.console.ProgressDisplay;
import io.github.flinkworkday.cli.console.Spelling;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.incremental.commit.RightsCheck;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * Tries one report and its table without writing anything, and says what to mend or whom to ask.
 */
public final class Checkup {

    /** The result of one check. A failure has the status that the command ends with. */
    public record Finding(String check, String result, String detail, ExitStatus status) {}

    private final Feed feed;
    private final Accounts accounts;
    private final Period period;
    private final Clock clock;
    private final List<Finding> findings = new ArrayList<>();
    private StoredState stored = StoredState.NONE;

    /** The check that a failure would belong to. */
    private String current = "sign-in";

    public Checkup(Feed feed, Accounts accounts, Period period, Clock clock) {
        this.feed = feed;
        this.accounts = accounts;
        this.period = period;
        this.clock = clock;
    }

    public List<Finding> run() {
        try {
            checkWarehouse();
        } catch (RuntimeException e) {
            CommandException failure = Failures.explain(e);
            findings.add(
                    new Finding("warehouse", "failed", failure.getMessage(), failure.status()));
        }
        accounts.attempt(feed, this::checkReport).ifPresent(this::failed);
        return findings;
    }

    private void checkWarehouse() {
        if (feed.warehouseExists()) {
            RightsCheck.run(feed.warehouse(), feed.table());
            try (Session session = feed.warehouse().connect()) {
                stored = StoredState.read(session, feed.table());
                stored.requireSameCatalog(feed);
                stored.requireOwnTable(feed, session);
            }
        } else if (!feed.address
                .file()
                .map(Path::getParent)
                .filter(Files::isWritable)
                .isPresent()) {
            throw CommandException.needsAPerson(
                    "Can't create "
                            + feed.address
                            + ": its folder is missing, or you may not write there.");
        }
        ok(
                "warehouse",
                feed.address
                        + (stored.table() == null
                                ? " can take the new table."
                                : " lets this user load the table."));
    }

    private void checkReport() {
        try (InterruptibleInspector inspector =
                new InterruptibleInspector(feed.options.endpoint())) {
            Optional<ReportSchema> schema = inspector.schema();
            int afterWarehouse = findings.size();
            current = "columns";
            ReportColumns columns = ReportColumns.of(feed, schema, stored);
            ReportTable table = columns.table();
            stored.requireSameDefinition(feed, table);
            columns.requireTypesFit();
            if (schema.isPresent()) {
                ok(
                        "columns",
                        ProgressDisplay.count(table.layout.type.getFieldCount(), "column")
                                + ", typed by the report's XSD.");
                checkPromptNames(schema.get().prompts(), table);
            } else {
                warning(
                        "columns",
                        "The report has no XSD, so its columns will be text. Ask the admin whether the URL answers ?xsds.");
            }
            columns.lostIds().ifPresent(notice -> warning("columns", notice));
            feed.options.agingRows().ifPresent(notice -> warning("prompts", notice));
            checkFilter(table, columns);
            current = "prompts";
            Instant now = period.now(clock, table.rules.zone);
            Sampler sampler = new Sampler(inspector, table, stored.progress(table), now);
            Sample sample = sampler.recent();
            // Only a report proves this: a tenant may hand its XSD to anyone.
            findings.add(
                    afterWarehouse,
                    new Finding(
                            "sign-in", "ok", "Workday accepts the credentials.", ExitStatus.DONE));
            if (table.rules.cursor != null) {
                checkBounds(table, sampler, sample);
                checkBackDating(table, now);
            }
            checkRows(table, sample, schema.isPresent());
        }
    }

    private void checkPromptNames(List<String> declared, ReportTable table) {
        List<String> sent = new ArrayList<>(table.endpoint.ownPrompts);
        sent.addAll(table.endpoint.url.decodedParameters().keySet());
        sent.stream()
                .map(prompt -> prompt.replaceFirst("!.*", ""))
                .distinct()
                .sorted()
                .filter(
                        prompt ->
                                !declared.isEmpty()
                                        && !declared.contains(prompt)
                                        && !prompt.equals("format"))
                .forEach(
                        prompt ->
                                warning(
                                        "prompts",
                                        "The XSD lists no prompt "
                                                + prompt
                                                + ", and Workday may ignore it."
                                                + Spelling.hint(prompt, declared)));
    }

    private void checkFilter(ReportTable table, ReportColumns columns) {
        Setting filter = feed.report.table().rowFilter();
        if (filter != null && !columns.areUnknown()) {
            current = "row_filter";
            RowType type = table.layout.type;
            ReadJob neverRun = new ReadJob(FlinkTarget.embedded(Map.of()), feed.name());
            new RowFilter(filter, table)
                    .keepMatching(
                            neverRun.env().fromData(List.of(), InternalTypeInfo.of(type)), type);
            ok("row_filter", "The condition fits the columns.");
        }
    }

    /**
     * Asks for one day at a time: an ignored prompt brings other days, and an exclusive one none.
     */
    private void checkBounds(ReportTable table, Sampler sampler, Sample sample) {
        Cursor cursor = requireNonNull(table.rules.cursor);
        if (sample.values().isEmpty()) {
            warning(
                    "prompts",
                    "No row has a "
                            + cursor.column
                            + " in the range, so "
                            + cursor.describePrompts()
                            + " could not be tried.");
            return;
        }
        for (long value :
                new LinkedHashSet<>(List.of(sample.values().first, sample.values().last))) {
            if (sampler.at(value).values().isEmpty()) {
                findings.add(
                        new Finding(
                                "prompts",
                                "failed",
                                "The report has rows dated "
                                        + cursor.timeline.point(value)
                                        + ", but returns none when asked for just that day, so "
                                        + cursor.describePrompts()
                                        + " leave out a bound. Ask the admin to filter "
                                        + cursor.column
                                        + " by 'greater than or equal to' and 'less than or equal to', or set cursor.prompts: exclusive under options.",
                                ExitStatus.NEEDS_A_PERSON));
                return;
            }
        }
        ok(
                "prompts",
                "The report filters "
                        + cursor.column
                        + " by "
                        + cursor.describePrompts()
                        + ", and loses no row at a bound.");
    }

    private void checkBackDating(ReportTable table, Instant now) {
        Cursor cursor = requireNonNull(table.rules.cursor);
        long mark = cursor.timeline.earliest(Point.of(now));
        long start =
                cursor.nextRange(new Progress(cursor.timeline.point(mark), null, true), now).first;
        if (start < mark) {
            ok(
                    "back-dating",
                    "With the mark at today, an update starts at "
                            + cursor.timeline.point(start)
                            + ".");
        } else if (feed.options.get("deletes.sweep-range").isPresent()) {
            ok(
                    "back-dating",
                    "A sweep finds rows dated before the mark"
                            + (feed.options.sweepInterval().isPresent()
                                    ? "."
                                    : ", so schedule run --sweep."));
        } else {
            warning(
                    "back-dating",
                    "Nothing would catch a row that is entered with a date before the mark."
                            + " Set cursor.lookback under options, or deletes.sweep-range and schedule run --sweep.");
        }
    }

    private void checkRows(ReportTable table, Sample sample, boolean typed) {
        if (sample.rows() == 0) {
            warning(
                    "rows",
                    "The report is empty. If it should not be, ask the admin whether the integration user may see its data source.");
            return;
        }
        String among = ProgressDisplay.count(sample.rows(), "row");
        if (!table.layout.key.isEmpty()) {
            checkKey(String.join(", ", table.layout.key), sample);
        }
        if (!typed || sample.emptyColumns().isEmpty()) {
            ok("rows", "Read " + among + ".");
        } else {
            warning(
                    "rows",
                    "Empty in all "
                            + among
                            + ": "
                            + String.join(", ", sample.emptyColumns())
                            + ". Workday blanks what a user may not see: ask the admin whether the integration user has Get access to those fields' domains.");
        }
    }

    private void checkKey(String key, Sample sample) {
        String among = ProgressDisplay.count(sample.rowsWithKeysCompared(), "row");
        if (sample.repeats() == 0) {
            ok("key", key + " is unique among " + among + ".");
        } else {
            warning(
                    "key",
                    key
                            + " is not unique: "
                            + sample.repeats()
                            + " of "
                            + among
                            + " repeat a key, and a table holds one row of each. Unless they are versions of one another, add a column to primary_keys.");
        }
    }

    private void failed(CommandException failure) {
        Optional<WorkdayException> cause = Failures.find(failure, WorkdayException.class);
        WorkdayException.Kind kind = cause.map(WorkdayException::getKind).orElse(null);
        String check = current;
        String advice = "";
        if (kind == WorkdayException.Kind.SIGN_IN) {
            check = "sign-in";
        } else if (kind == WorkdayException.Kind.DATA) {
            Remedy remedy = cause.orElseThrow().getRemedy();
            check =
                    remedy == Remedy.CHOOSE_COMPLETE_KEY || remedy == Remedy.EXTEND_KEY
                            ? "key"
                            : "rows";
        } else if (kind == WorkdayException.Kind.REPORT) {
            advice =
                    " Ask the admin for the XML aliases of the report's prompts, whether its filter uses them,"
                            + " and whether it is enabled as a web service and shared with the integration user.";
        }
        findings.add(new Finding(check, "failed", failure.getMessage() + advice, failure.status()));
    }

    private void ok(String check, String detail) {
        findings.add(new Finding(check, "ok", detail, ExitStatus.DONE));
    }

    private void warning(String check, String detail) {
        findings.add(new Finding(check, "warning", detail, ExitStatus.DONE));
    }
}
