package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.read.SideBySide;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Rehearses the next run of one table without writing anything, and says what to mend or whom to
 * ask.
 */
@Internal
public final class Checkup implements SideBySide.Work<List<Finding>> {
    private static final int MOST_SAMPLES = 5;

    private final PipelineTable table;
    private final Host host;
    private final Findings findings;
    private final Planner planner;
    private boolean warehouseFailed;

    /** The check that a failure would belong to. */
    private String current = "sign-in";

    private Checkup(PipelineTable table, Period period, Host host) {
        this.table = table;
        this.host = host;
        this.findings = new Findings(table.name());
        this.planner =
                new Planner(
                        table,
                        RunSettings.rehearsal(period),
                        host.clock(),
                        warning -> findings.warning("prompts", warning));
    }

    /** The findings of all tables, in their order. */
    public static List<Finding> of(List<PipelineTable> tables, Period period, Host host) {
        Map<PipelineTable, List<Finding>> findings =
                new SideBySide(host).run(tables, table -> new Checkup(table, period, host));
        return tables.stream()
                .flatMap(table -> requireNonNull(findings.get(table)).stream())
                .toList();
    }

    @Override
    public void run(Budget.Share share) {
        StoredState stored =
                withWarehouse(() -> planner.accept(table.destination().state(table.tableName())))
                        .orElse(StoredState.NONE);
        Specification source = table.describe(share);
        boolean typed = source.fields(Specification.NUMBER).isPresent();
        current = "columns";
        PreparedUpdate update = planner.prepare(stored, source, null);
        update.edits().forEach(edit -> findings.ok("warehouse", edit));
        ReportColumns columns = update.columns();
        CommitRehearsal rehearsal = new CommitRehearsal(update, host);
        rehearseShape(rehearsal);
        describeColumns(columns, typed);

        current = "prompts";

        if (update.listed().isEmpty()) {
            return;
        }
        Sampler sampler = new Sampler(share, update);
        Sample sample = sampler.recent();
        for (int samples = 1; samples < MOST_SAMPLES && learn(columns, sample); samples++) {
            sample = sampler.recent();
        }
        // Only a report proves this: a tenant may hand its XSD to anyone.
        findings.ok("sign-in", "Workday accepts the credentials.");
        new PromptChecks(update, sampler, findings).of(sample);
        for (BadRow row : sampler.badRows().stream().limit(1).toList()) {
            findings.warning(
                    "rows", "A run would set aside a row, and there may be more: " + row + ".");
        }
        checkRows(columns.table(), sample, typed);
        if (!columns.isEmpty()) {
            rehearseRows(rehearsal, sample);
        }
    }

    @Override
    public List<Finding> end(@Nullable ExplainedException failure, boolean tried) {
        if (failure != null) {
            Optional<WorkdayException> cause = Failures.find(failure, WorkdayException.class);
            WorkdayException.Kind kind = cause.map(WorkdayException::getKind).orElse(null);
            String check = cause.map(this::checkOf).orElse(current);
            String advice =
                    kind == WorkdayException.Kind.REPORT && !isQuery()
                            ? " Ask the admin for the XML aliases of the report's prompts, whether its filter uses them, and whether it is enabled as a web service and shared with the integration user."
                            : "";
            findings.failed(check, failure.getMessage() + advice, failure.status());
        }
        return findings.inOrder();
    }

    private boolean isQuery() {
        return table.options().specification().isQuery();
    }

    private String checkOf(WorkdayException failure) {
        return switch (failure.getKind()) {
            case SIGN_IN -> "sign-in";
            case DATA -> failure.concernsKey() ? "key" : "rows";
            default -> current;
        };
    }

    private boolean learn(ReportColumns columns, Sample sample) {
        current = "columns";
        boolean more = columns.learn(sample.status().fields);
        current = "prompts";
        return more;
    }

    private void describeColumns(ReportColumns columns, boolean typed) {
        if (typed) {
            findings.ok(
                    "columns",
                    Wording.count(columns.table().layout.type.getFieldCount(), "column")
                            + (isQuery()
                                    ? ", typed as Workday lists their fields."
                                    : ", typed by the report's XSD."));
        } else {
            findings.warning(
                    "columns",
                    "The report has no XSD, so its columns will be text. Ask the admin whether the URL answers ?xsds.");
        }
        columns.lostIds().ifPresent(notice -> findings.warning("columns", notice));
        columns.names()
                .fitted()
                .forEach(
                        (field, column) ->
                                findings.ok(
                                        "columns",
                                        "%s can't have its own name in the table, and will be %s."
                                                .formatted(field, column)));
        columns.names()
                .renames()
                .forEach(
                        (old, column) ->
                                findings.warning(
                                        "columns",
                                        "The next run renames %s to %s.".formatted(old, column)));
    }

    /** What a run finds out before it reads the report. */
    private void rehearseShape(CommitRehearsal rehearsal) {
        withWarehouse(
                () -> {
                    rehearsal.commit(List.of());
                    return true;
                });
        current = "row_filter";
        if (table.report().table().rowFilter() != null
                && !rehearsal.update().columns().areUnknown()) {
            rehearsal.filter(List.of());
        }
    }

    private void rehearseRows(CommitRehearsal rehearsal, Sample sample) {
        current = "row_filter";
        List<RowData> rows = rehearsal.filtered(sample.kept());
        if (table.report().table().rowFilter() != null) {
            findings.ok(
                    "row_filter", "The condition fits the columns, and the rows that were read.");
        }
        withWarehouse(
                () -> {
                    rehearsal.commit(rows);
                    if (table.shape() == Shape.Kind.SNAPSHOT
                            && table.options().mostBadRows() == 0) {
                        rehearsal.guard(sample.rows());
                    }
                    findings.ok(
                            "warehouse",
                            table.destination()
                                    + (rehearsal.update().stored().exists()
                                            ? " lets this user load the table."
                                            : " can take the new table."));
                    return true;
                });
    }

    /**
     * A failure of the warehouse is noted once, and does not keep the report from being checked.
     */
    private <T> Optional<T> withWarehouse(Supplier<T> step) {
        try {
            return warehouseFailed ? Optional.empty() : Optional.of(step.get());
        } catch (RuntimeException e) {
            ExplainedException failure = Remedies.explain(e, table::fullRefreshAdvice);
            findings.failed("warehouse", failure.getMessage(), failure.status());
            warehouseFailed = true;
            return Optional.empty();
        }
    }

    private void checkRows(ReportTable report, Sample sample, boolean typed) {
        if (sample.rows() == 0) {
            findings.warning(
                    "rows",
                    "The report is empty. If it should not be, ask the admin whether the integration user may see its data source.");
            return;
        }
        String key = String.join(", ", report.layout.key);
        String compared = Wording.count(sample.rowsWithKeysCompared(), "row");
        if (!key.isEmpty() && sample.repeats() == 0) {
            findings.ok("key", key + " is unique among " + compared + ".");
        } else if (!key.isEmpty()) {
            findings.warning(
                    "key",
                    "%s is not unique: %d of %s repeat a key, and a table holds one row of each. Unless they are versions of one another, add a column to primary_keys."
                            .formatted(key, sample.repeats(), compared));
        }
        String among = Wording.count(sample.rows(), "row");
        if (!typed || sample.emptyColumns().isEmpty()) {
            findings.ok("rows", "Read " + among + ".");
        } else {
            findings.warning(
                    "rows",
                    "Empty in all %s: %s. Workday blanks what a user may not see: ask the admin whether the integration user has Get access to those fields' domains."
                            .formatted(among, Wording.some(sample.emptyColumns())));
        }
    }
}
