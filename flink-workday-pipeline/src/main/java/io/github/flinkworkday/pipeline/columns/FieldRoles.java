package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.settings.ColumnSettings;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import static io.github.flinkworkday.pipeline.columns.NamedColumns.find;
import static java.util.Objects.requireNonNull;

/**
 * The fields that the file names as key, sequence and cursor, in the report's spelling. It refuses
 * a file that names a field which the XSD lacks. Without an XSD, each named field is taken to
 * exist.
 */
final class FieldRoles {

    final List<String> key;
    final List<String> sequence;

    /** Null without a cursor, or if the prompts filter a field that the report does not show. */
    @Nullable final String cursor;

    private final PipelineTable table;
    private final KnownFields known;

    /**
     * @param hasColumn whether the table has a column for a field's path
     */
    FieldRoles(PipelineTable table, KnownFields known, Predicate<String> hasColumn) {
        Report.TableSettings settings = table.report().table();
        NamedColumns named = known.named();
        this.table = table;
        this.known = known;
        cursor = table.isIncremental() ? findCursor() : null;
        key =
                settings.primaryKeys().stream()
                        .map(name -> require("primary_keys", name, Types.TEXT))
                        .toList();
        sequence =
                key.isEmpty()
                        ? List.of()
                        : settings.sequenceBy().stream().map(this::requireOrdered).toList();
        settings.includeColumns().forEach(path -> requirePath("include_columns", path));
        table.options().hashedPaths().forEach(this::requireHashed);
        named.know(known.paths());
        if (known.hasXsd()) {
            named.refuseNearMisses(known.paths(), known.paths());
            for (String path : named.straySettings().keySet()) {
                if (!hasColumn.test(path)) {
                    throw missing("column." + path, path);
                }
            }
        }
        settings.excludeColumns().forEach(this::checkExcluded);
    }

    /** Whether the field has a role or is a partition's column, and so can't be left out. */
    boolean isNeeded(String path) {
        return key.contains(path)
                || sequence.contains(path)
                || path.equals(cursor)
                || table.options().partitionColumns().contains(path);
    }

    @Nullable
    private String findCursor() {
        // Without an XSD, only the kind of prompt can tell a date from a time.
        LogicalType assumed =
                table.options().get("cursor.prompt-type").isPresent()
                        ? new LocalZonedTimestampType(3)
                        : new DateType();
        List<String> candidates =
                table.options()
                        .get("cursor.column")
                        .map(List::of)
                        .orElse(table.report().table().sequenceBy());
        if (candidates.isEmpty()) {
            return null;
        }
        for (String candidate : candidates) {
            String name = require("sequence_by", candidate, assumed);
            if (known.named()
                    .typeOf(name, requireNonNull(known.types().get(name)))
                    .is(LogicalTypeFamily.DATETIME)) {
                return name;
            }
        }
        String wayOut =
                known.source().isQuery()
                        ? "If it is one, set column.%s.type to DATE or TIMESTAMP_LTZ(3). To read the query whole, set incremental: false under workday_report_parameters."
                                .formatted(candidates.get(0))
                        : "Name the column that the prompts filter in sequence_by, or under options as cursor.column.";
        throw table.report()
                .place()
                .error(
                        "The cursor must be a date or a date-time, which %s is not. %s"
                                .formatted(String.join(" or ", candidates), wayOut));
    }

    private String requireOrdered(String name) {
        String field = require("sequence_by", name, Types.TEXT);
        if (!known.isListed(field)
                && !field.equals(cursor)
                && known.named().settingsOf(field).map(ColumnSettings.Field::type).isEmpty()
                && requireNonNull(known.types().get(field))
                        .is(LogicalTypeFamily.CHARACTER_STRING)) {
            throw table.report()
                    .place()
                    .error(
                            "No XSD gives %s a type, and as text it would order versions wrongly: 9 after 10. Set column.%1$s.type under options, such as INT, DATE or STRING."
                                    .formatted(field));
        }
        return field;
    }

    /** Returns the report's spelling of the name. */
    private String require(String setting, String name, LogicalType assumed) {
        Optional<String> found = find(name, known.types().keySet());
        if (found.isEmpty() && known.hasXsd()) {
            throw missing(setting, name);
        }
        known.assume(found.orElse(name), assumed);
        return found.orElse(name);
    }

    private void requirePath(String setting, String path) {
        if (known.hasXsd()
                && find(path, known.paths()).isEmpty()
                && find(path, Types.paths(known.stored())).isEmpty()) {
            throw missing(setting, path);
        }
    }

    private void requireHashed(String path) {
        if (!known.hasXsd() && !path.contains(".")) {
            require("hash-columns", path, Types.TEXT);
        } else {
            requirePath("hash-columns", path);
        }
    }

    private void checkExcluded(String path) {
        if (find(path, known.types().keySet()).filter(this::isNeeded).isPresent()) {
            throw table.report()
                    .place()
                    .error(
                            "exclude_columns names %s, which the key or sequence_by needs."
                                    .formatted(path));
        }
    }

    private ExplainedException missing(String setting, String name) {
        String message =
                "%s names %s, which the report does not have.%s"
                        .formatted(setting, name, Wording.hint(name, known.paths()));
        return known.stored().containsKey(name)
                ? ExplainedException.needsAPerson(
                        message
                                + " It had it when the table was loaded. If its alias was renamed, write the new one there, and set column.<new alias>.name to the name of its column.")
                : table.report().place().error(message);
    }
}
