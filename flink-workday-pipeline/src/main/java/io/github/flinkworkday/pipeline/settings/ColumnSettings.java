package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.pipeline.file.Place;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * The options that shape a table's columns.
 *
 * @param fields what the options say of single fields, by their paths as they were typed
 * @param number the type of every number
 */
@Internal
public record ColumnSettings(
        boolean snakeCase,
        Map<String, Field> fields,
        LogicalType number,
        List<String> idTypes,
        OnNew onNew,
        boolean childViews) {
    /** What becomes of a field that the table has no column for. */
    @Internal
    public enum OnNew {
        ADD,
        IGNORE,
        FAIL
    }

    /**
     * @param shared whether only the connection names it, so that a report need not have it
     */
    @Internal
    public record Field(
            Place place, boolean shared, @Nullable String name, @Nullable LogicalType type) {}

    static ColumnSettings of(Report report, OptionSettings typed) {
        boolean childViews = typed.choice("child-views", "false", "true").equals("true");
        boolean keyed = !report.table().primaryKeys().isEmpty();
        if (childViews && !keyed && typed.own.containsKey("child-views")) {
            throw report.place()
                    .error(
                            "child-views needs primary_keys, by which a child's row names its parent.");
        }
        return new ColumnSettings(
                typed.choice("columns.naming", "as-is", "snake_case").equals("snake_case"),
                fields(typed),
                number(typed.all.get("columns.decimal")),
                Stream.ofNullable(typed.all.get("columns.ids"))
                        .flatMap(ids -> Stream.of(ids.value().split("[;,]")))
                        .map(String::strip)
                        .filter(id -> !id.isEmpty())
                        .toList(),
                OnNew.valueOf(
                        typed.choice("columns.on-new", "add", "ignore", "fail")
                                .toUpperCase(Locale.ROOT)),
                childViews && keyed);
    }

    private static Map<String, Field> fields(OptionSettings typed) {
        Map<String, Field> fields = new LinkedHashMap<>();
        typed.all.forEach(
                (key, setting) -> {
                    Matcher option = OptionSettings.OF_ONE_FIELD.matcher(key);
                    if (option.matches()) {
                        String prefix = "column." + option.group(1);
                        Setting name = typed.all.get(prefix + ".name");
                        Setting type = typed.all.get(prefix + ".type");
                        if (name != null && name.value().isBlank()) {
                            throw name.place().error(prefix + ".name is empty.");
                        }
                        fields.put(
                                option.group(1),
                                new Field(
                                        setting.place(),
                                        !typed.own.containsKey(prefix + ".name")
                                                && !typed.own.containsKey(prefix + ".type"),
                                        name == null ? null : name.value().strip(),
                                        type == null ? null : parse(prefix + ".type", type)));
                    }
                });
        return fields;
    }

    private static LogicalType number(@Nullable Setting setting) {
        if (setting == null) {
            return Specification.NUMBER;
        }
        LogicalType type = parse("columns.decimal", setting);
        if (!type.is(LogicalTypeFamily.NUMERIC)) {
            throw setting.place()
                    .error(
                            "columns.decimal must be a type of numbers, such as DECIMAL(38, 6), not %s."
                                    .formatted(setting.value()));
        }
        return type;
    }

    private static LogicalType parse(String key, Setting setting) {
        String problem = "";
        try {
            LogicalType type =
                    LogicalTypeParser.parse(setting.value(), ColumnSettings.class.getClassLoader());
            if (!LogicalTypeChecks.hasNested(type, part -> part.is(LogicalTypeRoot.UNRESOLVED))) {
                return type.copy(true);
            }
        } catch (ValidationException e) {
            problem = " " + e.getMessage();
        }
        throw setting.place()
                .error(
                        "%s must be a type of Flink SQL, such as STRING, DATE or DECIMAL(38, 6), not %s.%s"
                                .formatted(key, setting.value(), problem));
    }
}
