package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Definition.Part;

import org.apache.flink.annotation.Internal;

import java.util.Optional;

/** Refuses to load a table that is someone else's, or that today's file would leave wrong. */
@Internal
public record Safeguards(PipelineTable table, StoredState stored) {

    /** What not even a full refresh may do. */
    public void requireOwnTable() {
        String before = stored.properties().catalog();
        String now = table.report().destination().catalog();
        if (stored.table().is(Trait.LOADED_BY_SQL)) {
            throw ExplainedException.needsAPerson(
                    table.name()
                            + " is the target of a load in Flink SQL. Choose another destination_table.");
        } else if (!stored.table().is(Trait.WAS_RESET)
                && !before.isEmpty()
                && !now.isEmpty()
                && !before.equalsIgnoreCase(now)) {
            throw ExplainedException.needsAPerson(
                    "The table belongs to the catalog %s, and this report to %s. Nothing was changed. Give each catalog a warehouse of its own under warehouses, or choose the right --target. If the catalog was only renamed, run %s first."
                            .formatted(before, now, table.logCommand("reset", "")));
        } else if (!stored.table().is(Trait.WAS_RESET)
                && stored.table().is(Trait.HAS_ROWS)
                && !tenantOf(loadedFrom()).equalsIgnoreCase(tenantOf(source()))) {
            throw ExplainedException.needsAPerson(
                    "The table was loaded from the tenant %s, and source_url names %s. Nothing was changed. Choose the right --target or another destination_table. If the tenant has moved, run %s first."
                            .formatted(
                                    tenantOf(loadedFrom()),
                                    tenantOf(source()),
                                    table.logCommand("reset", "")));
        } else if (stored.table().is(Trait.KEEPS_HISTORY) && !table.report().table().history()) {
            // Workday cannot give old versions again.
            throw ExplainedException.needsAPerson(
                    "The table keeps a history, and the file no longer asks for one. Restore scd_type: SCD_TYPE_2, or drop the table to give the history up.");
        }
    }

    /**
     * A snapshot, or a range without a key, would delete whatever rows another program has put
     * there.
     */
    public void requireNoForeignRows() {
        boolean replaces = !table.isIncremental() || table.report().table().primaryKeys().isEmpty();
        if (replaces && stored.table().is(Trait.HAS_ROWS) && !stored.isLoadedByPipeline()) {
            throw ExplainedException.needsAPerson(
                    "The table has rows that no pipeline loaded, and %s would replace them. Choose another destination_table, or pass --full-refresh, which moves up to %s to a table of removed rows."
                            .formatted(
                                    table.isIncremental()
                                            ? "an update without a key"
                                            : "a snapshot",
                                    table.storedRows()));
        }
    }

    /**
     * Refuses the edits that no sweep can make up for, since the stored rows could not be matched
     * with the new ones.
     */
    public void requireSameDefinition(ReportTable report) {
        Optional<String> change;
        if (stored.mark() != null || table.shape() != Shape.Kind.SNAPSHOT) {
            change = change(report, Part.PARTITIONS, Part.HASHING).or(() -> changeOfKey(report));
        } else if (stored.table().is(Trait.MARKS_DELETES)) {
            change = change(report, Part.PARTITIONS, Part.HASHING);
        } else {
            change = change(report, Part.PARTITIONS);
        }
        if (change.isPresent()) {
            throw ExplainedException.needsAPerson(change.get() + " " + table.fullRefreshAdvice());
        }
    }

    /**
     * The commit finds out whether the stored rows allow a new key. A mark belongs to its cursor.
     */
    private Optional<String> changeOfKey(ReportTable report) {
        String before = stored.properties().definition().parts().getOrDefault(Part.KEY, "");
        String cursor =
                report.keyIdentity().substring(report.keyIdentity().lastIndexOf(", cursor "));
        boolean inPlace = before.endsWith(cursor) && !report.layout.key.isEmpty();
        return inPlace ? Optional.empty() : change(report, Part.KEY);
    }

    public Optional<String> change(ReportTable report, Part... compared) {
        return stored.properties().definition().changeTo(Definition.of(table, report), compared);
    }

    /** Says so if a snapshot is about to replace the rows of another report. */
    public Optional<String> otherReport() {
        return table.shape() != Shape.Kind.SNAPSHOT || loadedFrom().equals(source())
                ? Optional.empty()
                : Optional.of(
                        "The table was loaded from %s, and %s replaces its rows."
                                .formatted(loadedFrom(), source()));
    }

    /** The report's host and path. */
    private String source() {
        return table.options().specification().hostAndPath();
    }

    private String loadedFrom() {
        String identity = stored.properties().definition().parts().get(Part.REPORT);
        return identity == null ? source() : identity.replaceFirst("(?s) \\{.*", "");
    }

    /** A sandbox may have production's name on another host. */
    private String tenantOf(String source) {
        return table.options().specification().tenantIn(source);
    }
}
