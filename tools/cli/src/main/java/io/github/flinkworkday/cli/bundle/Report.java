package io.github.flinkworkday.cli.bundle;

import io.github.flinkworkday.cli.file.WarehouseAddress;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

/**
 * One report of a pipeline file and the table it feeds, with every default filled in.
 *
 * @param warehouse the file's entry for the destination catalog, if it has one
 * @param connection the connection's name, empty if there is none
 * @param parameters prompts: literal text, or expressions in braces
 * @param options the connection's connector options, overridden by the report's
 */
public record Report(
        Place place,
        String url,
        Destination destination,
        @Nullable WarehouseAddress warehouse,
        String connection,
        TableSettings table,
        Map<String, Setting> parameters,
        Map<String, Setting> options) {

    /** A table's name. The catalog only chooses the warehouse, and may be empty. */
    public record Destination(String catalog, String schema, String table) {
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
