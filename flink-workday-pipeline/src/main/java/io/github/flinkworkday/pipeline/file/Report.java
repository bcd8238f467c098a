package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.incremental.destination.Address;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

/**
 * One report of a pipeline file and the table it feeds, with every default filled in.
 *
 * @param warehouse the file's entry for the destination catalog, if it has one
 * @param parameters prompts: literal text, or expressions in braces
 * @param connectionOptions the connector options of the connection
 * @param options the report's own, which override them
 */
@Internal
public record Report(
        Place place,
        String url,
        QualifiedName destination,
        @Nullable WarehouseEntry warehouse,
        TableSettings table,
        Map<String, Setting> parameters,
        Map<String, Setting> connectionOptions,
        Map<String, Setting> options) {

    private static final Place COMMAND_LINE = new Place("The URL", 0);

    /** The whole report at a URL, as the table {@code workday.<its name>}. */
    public static Report snapshotOf(String url) {
        return new Report(
                COMMAND_LINE,
                url,
                new QualifiedName("", ReportNames.DEFAULT_SCHEMA, ReportNames.of(url)),
                null,
                new TableSettings(List.of(), List.of(), List.of(), List.of(), null, false, null),
                Map.of(),
                Map.of(),
                Map.of());
    }

    /** Whether it is a URL on the command line, which is copied as it stands. */
    public boolean isOneOff() {
        return place.equals(COMMAND_LINE);
    }

    /** An entry of {@code warehouses}. */
    public record WarehouseEntry(Place place, Address address) {}

    /** A table's name. The catalog only chooses the warehouse, and may be empty. */
    public record QualifiedName(String catalog, String schema, String table) {
        @Override
        public String toString() {
            return schema + "." + table;
        }
    }

    /**
     * What the table holds.
     *
     * @param history whether it keeps every version of a row
     * @param incremental the file's own word on the mode, which it rarely gives
     */
    public record TableSettings(
            List<String> primaryKeys,
            List<String> sequenceBy,
            List<String> includeColumns,
            List<String> excludeColumns,
            @Nullable Setting rowFilter,
            boolean history,
            @Nullable Boolean incremental) {}
}
