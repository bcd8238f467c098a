package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.types.logical.RowType;

import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A table as it was declared, with its hints, in the mode of the statement that reads it. */
final class DeclaredTable {
    /** The planner shows a computed column only as text. */
    private static final Pattern CLOCK =
            Pattern.compile("(?i)`?(CURRENT_?(ROW_?)?TIMESTAMP|LOCALTIMESTAMP|NOW)`?(\\(\\))?");

    /** An incremental load sets this while it plans the query for what is past its mark. */
    private static final ConfigOption<String> LOAD_MARK =
            ConfigOptions.key("$internal.incremental.low").stringType().noDefaultValue();

    final String name;
    final Map<String, String> options;
    final ResolvedSchema schema;

    /** The session's, as they are whenever they are read. */
    final ReadableConfig settings;

    final Clock calendar;
    final boolean batch;
    final ReportTable table;
    final LookupReloads reloads;

    DeclaredTable(
            String name,
            Map<String, String> options,
            ResolvedSchema schema,
            ReadableConfig settings,
            Clock calendar) {
        this.name = name;
        this.options = options;
        this.schema = schema;
        this.settings = settings;
        this.calendar = calendar;
        this.batch = settings.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        Map<String, String> ofReport = new HashMap<>(options);
        ofReport.keySet().removeIf(LookupReloads::isOption);
        ReportTable declared =
                ReportTable.standalone(
                        ofReport,
                        (RowType) schema.toPhysicalRowDataType().getLogicalType(),
                        schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()));
        this.table = batch ? makingOneUpdate(declared) : declared;
        this.reloads = new LookupReloads(options, declared.schedule.pollInterval);
    }

    WorkdayTableSource newSource() {
        if (table.schedule.polls()) {
            return new WorkdayTableSource(this);
        }
        return table.wqlQuery().isPresent()
                ? new WqlTableSource(this)
                : new SingleUpdateTableSource(this);
    }

    /**
     * Such a reader has the versions before its mark already, and weighs the new ones against them.
     */
    boolean isReadFromAMark() {
        return settings.getOptional(LOAD_MARK).isPresent();
    }

    static ReportTable makingOneUpdate(ReportTable table) {
        return table.schedule.polls()
                ? table.with(table.layout, table.schedule.limitedTo(Range.ALL))
                : table;
    }

    /**
     * Windows are read in parallel, a response has no order, and a correction or delete carries an
     * old time. So only the clock's time is never late, and even that fails a table that polls.
     */
    void refuseLosingWatermark() {
        for (WatermarkSpec watermark : schema.getWatermarkSpecs()) {
            Column time = schema.getColumn(watermark.getRowtimeAttribute()).orElseThrow();
            if (!batch && !isClock(time)) {
                throw refusal(
                        Errors.settings(
                                "A report's rows come in no order of time, so the WATERMARK for %s would make Flink drop some as late. Remove it: GROUP BY and a lookup join need none. In batch mode it does no harm.",
                                time.getName()));
            }
            if (table.schedule.polls()) {
                throw refusal(
                        Errors.settings(
                                "The WATERMARK for %s would stand still while the report does not change, and a correction would miss the window of its row. Remove it, and join the present values with a lookup join.",
                                time.getName()));
            }
        }
    }

    private static boolean isClock(Column time) {
        return time instanceof Column.ComputedColumn
                && CLOCK.matcher(((Column.ComputedColumn) time).getExpression().asSummaryString())
                        .matches();
    }

    ValidationException refusal(WorkdayException cause) {
        return refusal(name, cause);
    }

    static ValidationException refusal(String name, WorkdayException cause) {
        return new ValidationException(
                "Cannot read the table " + name + ": " + cause.getMessage(), cause);
    }
}
