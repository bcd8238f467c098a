package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.file.Report;

import org.apache.flink.annotation.Internal;

import java.util.List;

/** The column from which a prompt takes its values. */
@Internal
public record ValueSource(TableName table, String column) {
    /** Reads {@code schema.table.column}. Without a schema it is the report's own. */
    static ValueSource parse(String text, Report report) {
        List<String> parts =
                Identifiers.splitKeepingQuotes(text, ".").stream()
                        .map(Identifiers::unquote)
                        .toList();
        if (parts.size() < 2 || parts.size() > 3 || parts.contains("")) {
            throw report.place()
                    .error("values-from takes schema.table.column, not %s.".formatted(text));
        }
        return new ValueSource(
                TableName.of(
                        parts.size() == 3 ? parts.get(0) : report.destination().schema(),
                        parts.get(parts.size() - 2)),
                parts.get(parts.size() - 1));
    }
}
