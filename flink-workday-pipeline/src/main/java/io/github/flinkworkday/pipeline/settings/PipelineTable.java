package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Report;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import static java.util.Objects.requireNonNull;

/**
 * One table of a pipeline: its report, with the options checked, and the place where it is kept.
 */
@Internal
public final class PipelineTable {
    private final Report report;
    private final ReportOptions options;
    private final Destination destination;
    private final List<PipelineTable> runsAfter = new ArrayList<>();

    PipelineTable(Report report, ReportOptions options, Destination destination) {
        this.report = report;
        this.options = options;
        this.destination = destination;
    }

    public Report report() {
        return report;
    }

    public ReportOptions options() {
        return options;
    }

    /** Asks the source for its fields, and a query with a cursor for its earliest row. */
    public Specification describe(Budget.Share share) {
        Specification source = options.specification().describedThrough(share.gate);
        List<String> candidates =
                options.get("cursor.column").map(List::of).orElse(report.table().sequenceBy());
        if (!isIncremental() || candidates.isEmpty()) {
            return source;
        }
        String first = candidates.get(0).strip();
        return candidates.size() == 1 || isDate(first, source)
                ? source.startingAtEarliest(first, share.gate)
                : source;
    }

    /** Of several columns in sequence_by, the first date is the cursor. */
    private boolean isDate(String field, Specification source) {
        return options.columns().fields().keySet().stream().noneMatch(field::equalsIgnoreCase)
                && source.fields(Specification.NUMBER).stream()
                        .flatMap(row -> row.getFields().stream())
                        .anyMatch(
                                listed ->
                                        listed.getName().equalsIgnoreCase(field)
                                                && listed.getType().is(LogicalTypeFamily.DATETIME));
    }

    public Destination destination() {
        return destination;
    }

    /** As {@code schema.name}. */
    public String name() {
        return report.destination().toString();
    }

    public TableName tableName() {
        return TableName.of(report.destination().schema(), report.destination().table());
    }

    /** Whether a name from the command line, with or without the schema, means this table. */
    public boolean isNamed(String typed) {
        return typed.equalsIgnoreCase(name())
                || typed.equalsIgnoreCase(report.destination().table());
    }

    public Shape.Kind shape() {
        return options.shape();
    }

    public boolean isIncremental() {
        return shape().isIncremental();
    }

    /** The file's tables that list values for this one's prompts. */
    public List<PipelineTable> runsAfter() {
        return Collections.unmodifiableList(runsAfter);
    }

    /**
     * Where an axis with {@code values-from} has its values, with a table of the file spelled as
     * the file does.
     */
    public ValueSource sourceOf(Axis axis) {
        ValueSource typed = ValueSource.parse(requireNonNull(axis.valuesFrom), report);
        return runsAfter.stream()
                .filter(other -> other.isNamed(typed.table().toString()))
                .findFirst()
                .map(other -> new ValueSource(other.tableName(), typed.column()))
                .orElse(typed);
    }

    void findListsAmong(List<PipelineTable> tables) {
        for (Axis axis : options.axes()) {
            if (axis.valuesFrom != null) {
                String name = sourceOf(axis).table().toString();
                tables.stream()
                        .filter(
                                other ->
                                        other.destination.equals(destination)
                                                && other.isNamed(name))
                        .forEach(runsAfter::add);
            }
        }
    }

    public String fullRefreshAdvice() {
        return Remedies.fullRefresh(name(), storedRows());
    }

    /** How many rows the table has now, as in "12 rows", for a message. */
    public String storedRows() {
        try (OpenTable open =
                destination.state(tableName()).is(TableState.Trait.EXISTS)
                        ? destination.read(tableName())
                        : null) {
            return Wording.count(open == null ? 0 : open.count(), "row");
        } catch (IncrementalLoadException uncountable) {
            // The failure that is being explained matters more than this one.
            return "rows";
        }
    }

    /**
     * A command on the table's log, which reads no pipeline file and so must be told the warehouse.
     */
    public String logCommand(String command, String arguments) {
        Report.WarehouseEntry entry = report.warehouse();
        // A lake's properties can't be given on the command line.
        String place =
                entry == null || entry.address().properties.isEmpty()
                        ? "--warehouse " + destination
                        : "--file FILE";
        return "'flink-workday %s %s%s %s'".formatted(command, name(), arguments, place);
    }

    @Override
    public String toString() {
        return name();
    }
}
