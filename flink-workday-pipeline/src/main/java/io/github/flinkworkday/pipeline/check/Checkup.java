package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.incremental.commit.WriteMode;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Setting;
import io.github.flinkworkday.pipeline.filter.RowFilter;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.read.Accounts;
import io.github.flinkworkday.pipeline.read.InterruptibleInspector;
import io.github.flinkworkday.pipeline.read.ReadJob;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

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
@Internal
public final class Checkup {

    /** The result of one check. A failure has the status that the command ends with. */
    public record Finding(String check, String result, String detail, ExitStatus status) {}

    private final PipelineTable table;
    private final Accounts accounts;
    private final Period period;
    private final Host host;
    private final Planner planner;
    private final List<Finding> findings = new ArrayList<>();
    private StoredState stored = StoredState.NONE;

    /** The check that a failure would belong to. */
    private String current = "sign-in";

    public Checkup(PipelineTable table, Accounts accounts, Period period, Host host) {
        this.table = table;
        this.accounts = accounts;
        this.period = period;
        this.host = host;
        this.planner =
                new Planner(
                        table,
                        RunSettings.plain(period),
                        host.clock(),
                        warning -> warning("prompts", warning));
    }

    public List<Finding> run() {
        try {
            checkWarehouse();
        } catch (RuntimeException e) {
            ExplainedException failure = Failures.explain(e);
            findings.add(
                    new Finding("warehouse", "failed", failure.getMessage(), failure.status()));
        }
        accounts.attempt(table, this::checkReport).ifPresent(this::failed);
        return findings;
    }

    private void checkWarehouse() {
        stored = planner.accept(table.destination().state(table.tableName()));
        table.destination()
                .rehearse(
                        table.tableName(),
                        RowType.of(new IntType()),
                        Merge.of(WriteMode.APPEND, List.of()).build(),
                        new Bookmark("", null, List.of(), false, Map.of()),
                        List.of());
        ok(
                "warehouse",
                table.destination()
                        + (stored.exists()
                                ? " lets this user load the table."
                                : " can take the new table."));
    }

    private void checkReport() {
        try (InterruptibleInspector inspector =
                new InterruptibleInspector(table.options().endpoint())) {
            Optional<ReportSchema> schema = inspector.schema();
            int afterWarehouse = findings.size();
            current = "columns";
            Prepared update = planner.prepare(stored, schema, false);
            ReportColumns columns = update.columns();
            ReportTable report = columns.table();
            if (schema.isPresent()) {
                ok(
                        "columns",
                        Wording.count(report.layout.type.getFieldCount(), "column")
                                + ", typed by the report's XSD.");
                checkPromptNames(schema.get().prompts(), report);
            } else {
                warning(
                        "columns",
                        "The report has no XSD, so its columns will be text. Ask the admin whether the URL answers ?xsds.");
            }
            columns.lostIds().ifPresent(notice -> warning("columns", notice));

            checkFilter(report, columns);
            current = "prompts";
            Instant now = period.now(host.clock(), report.rules.zone);
            Sampler sampler = new Sampler(inspector, report, stored.progress(report), now);
            Sample sample = sampler.recent();
            // Only a report proves this: a tenant may hand its XSD to anyone.
            findings.add(
                    afterWarehouse,
                    new Finding(
                            "sign-in", "ok", "Workday accepts the credentials.", ExitStatus.DONE));
            if (report.rules.cursor != null) {
                checkBounds(report, sampler, sample);
                checkBackDating(report, now);
            }
            checkRows(report, sample, schema.isPresent());
        }
    }

    private void checkPromptNames(List<String> declared, ReportTable report) {
        List<String> sent = new ArrayList<>(report.endpoint.ownPrompts);
        sent.addAll(report.endpoint.url.decodedParameters().keySet());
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
                                                + Wording.hint(prompt, declared)));
    }

    private void checkFilter(ReportTable report, ReportColumns columns) {
        Setting filter = table.report().table().rowFilter();
        if (filter != null && !columns.areUnknown()) {
            current = "row_filter";
            RowType type = report.layout.type;
            ReadJob neverRun = new ReadJob(host.jobs(), table.name());
            new RowFilter(filter, report, null)
                    .keepMatching(
                            neverRun.env().fromData(List.of(), InternalTypeInfo.of(type)), type);
            ok("row_filter", "The condition fits the columns.");
        }
    }

    /**
     * Asks for one day at a time: an ignored prompt brings other days, and an exclusive one none.
     */
    private void checkBounds(ReportTable report, Sampler sampler, Sample sample) {
        Cursor cursor = requireNonNull(report.rules.cursor);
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

    private void checkBackDating(ReportTable report, Instant now) {
        Cursor cursor = requireNonNull(report.rules.cursor);
        long mark = cursor.timeline.earliest(Point.of(now));
        long start =
                cursor.nextRange(new Progress(cursor.timeline.point(mark), null, true), now).first;
        if (start < mark) {
            ok(
                    "back-dating",
                    "With the mark at today, an update starts at "
                            + cursor.timeline.point(start)
                            + ".");
        } else if (table.options().get("deletes.sweep-range").isPresent()) {
            ok(
                    "back-dating",
                    "A sweep finds rows dated before the mark"
                            + (table.options().sweepInterval().isPresent()
                                    ? "."
                                    : ", so schedule run --sweep."));
        } else {
            warning(
                    "back-dating",
                    "Nothing would catch a row that is entered with a date before the mark."
                            + " Set cursor.lookback under options, or deletes.sweep-range and schedule run --sweep.");
        }
    }

    private void checkRows(ReportTable report, Sample sample, boolean typed) {
        if (sample.rows() == 0) {
            warning(
                    "rows",
                    "The report is empty. If it should not be, ask the admin whether the integration user may see its data source.");
            return;
        }
        String among = Wording.count(sample.rows(), "row");
        if (!report.layout.key.isEmpty()) {
            checkKey(String.join(", ", report.layout.key), sample);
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
        String among = Wording.count(sample.rowsWithKeysCompared(), "row");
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

    private void failed(ExplainedException failure) {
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
