package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.warehouse.ScalarType;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimestampType;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/** Flink's types in DuckDB, which has lists, structs and maps of its own. */
final class DuckDbTypes {
    private static final Pattern LIST = Pattern.compile("(?s)(.*)\\[\\d*]");
    private static final Pattern FIELD = Pattern.compile("(?s)(\"(?:[^\"]|\"\")*\"|\\S+) (.*)");
    private static final String NANOSECONDS = "TIMESTAMP_NS";

    /** Those beyond {@link ScalarType}. */
    private static final Map<String, LogicalType> OWN_SCALARS =
            Map.ofEntries(
                    Map.entry("HUGEINT", new DecimalType(38, 0)),
                    Map.entry("UTINYINT", new SmallIntType()),
                    Map.entry("USMALLINT", new IntType()),
                    Map.entry("UINTEGER", new BigIntType()),
                    Map.entry("UBIGINT", new DecimalType(20, 0)),
                    Map.entry("TIMESTAMP_S", new TimestampType(0)),
                    Map.entry("TIMESTAMP_MS", new TimestampType(3)),
                    Map.entry(NANOSECONDS, new TimestampType(9)));

    private DuckDbTypes() {}

    static Optional<String> nativeType(LogicalType type) {
        return spell(type, DuckDbTypes::scalar);
    }

    /** The same nesting with text for every scalar, which JSON carries without loss. */
    static String withTextLeaves(LogicalType type) {
        return spell(type, leaf -> Optional.of("VARCHAR")).orElseThrow();
    }

    /** Field by field, since a cast tells only the case of ASCII letters apart from a new name. */
    static String convert(String value, LogicalType from, LogicalType to, int depth) {
        String part = TableName.OWN_PREFIX + depth;
        BiFunction<String, Integer, String> each =
                (list, child) ->
                        String.format(
                                "list_transform(%s, lambda %s: %s)",
                                list,
                                part,
                                convert(
                                        part,
                                        from.getChildren().get(child),
                                        to.getChildren().get(child),
                                        depth + 1));
        if (nativeType(from).equals(nativeType(to))) {
            return value;
        } else if (to instanceof ArrayType) {
            return each.apply(value, 0);
        } else if (to instanceof MapType) {
            return String.format(
                    "map(%s, %s)",
                    each.apply("map_keys(" + value + ")", 0),
                    each.apply("map_values(" + value + ")", 1));
        } else if (!(to instanceof RowType)) {
            return cast(value, to);
        }
        StringJoiner fields = new StringJoiner(", ");
        for (RowType.RowField field : ((RowType) to).getFields()) {
            RowType.RowField old =
                    Widening.namesake(field.getName(), (RowType) to, (RowType) from).orElse(null);
            String converted = cast("NULL", field.getType());
            if (old != null) {
                String member = "struct_extract(" + value + ", " + literal(old.getName()) + ")";
                converted = convert(member, old.getType(), field.getType(), depth);
            }
            fields.add(quote(field.getName()) + " := " + converted);
        }
        return String.format("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value, fields);
    }

    private static String cast(String value, LogicalType type) {
        return "CAST(" + value + " AS " + nativeType(type).orElseThrow() + ")";
    }

    private static Optional<String> spell(
            LogicalType type, Function<LogicalType, Optional<String>> leaves) {
        if (type.getChildren().isEmpty()) {
            return leaves.apply(type);
        }
        List<String> parts = new ArrayList<>();
        type.getChildren().forEach(child -> spell(child, leaves).ifPresent(parts::add));
        if (parts.size() < type.getChildren().size()) {
            return Optional.empty();
        } else if (type instanceof ArrayType) {
            return Optional.of(parts.get(0) + "[]");
        } else if (type instanceof MapType
                && ((MapType) type).getKeyType().getChildren().isEmpty()) {
            return Optional.of("MAP(" + String.join(", ", parts) + ")");
        } else if (type instanceof RowType) {
            List<String> names = ((RowType) type).getFieldNames();
            return Optional.of(
                    IntStream.range(0, parts.size())
                            .mapToObj(i -> quote(names.get(i)) + " " + parts.get(i))
                            .collect(joining(", ", "STRUCT(", ")")));
        }
        return Optional.empty();
    }

    private static Optional<String> scalar(LogicalType type) {
        return type instanceof TimestampType && ScalarType.needsNanoseconds(type)
                ? Optional.of(NANOSECONDS)
                : ScalarType.spell(type, scalar -> scalar.duckDb);
    }

    static Optional<LogicalType> flinkType(String nativeType) {
        Matcher list = LIST.matcher(nativeType);
        if (list.matches()) {
            return flinkType(list.group(1)).map(ArrayType::new);

        } else if (nativeType.startsWith("MAP(")) {
            List<String> parts = arguments(nativeType);
            return flinkType(parts.get(0))
                    .filter(key -> key.getChildren().isEmpty())
                    .flatMap(key -> flinkType(parts.get(1)).map(value -> new MapType(key, value)));
        } else if (nativeType.startsWith("STRUCT(")) {
            return struct(arguments(nativeType));
        }
        return Optional.ofNullable(OWN_SCALARS.get(nativeType))
                .or(() -> ScalarType.parse(nativeType, scalar -> scalar.duckDb));
    }

    private static Optional<LogicalType> struct(List<String> definitions) {
        List<RowType.RowField> fields = new ArrayList<>();
        for (String definition : definitions) {
            Matcher field = FIELD.matcher(definition);
            Optional<LogicalType> type =
                    field.matches() ? flinkType(field.group(2)) : Optional.empty();
            if (type.isEmpty()) {
                return type;
            }
            fields.add(new RowType.RowField(Identifiers.unquote(field.group(1)), type.get()));
        }
        return Optional.of(new RowType(fields));
    }

    /** What stands between the outermost parentheses, cut at the outermost commas. */
    private static List<String> arguments(String type) {
        List<String> arguments = new ArrayList<>();
        int start = type.indexOf('(') + 1;
        int depth = 0;
        boolean quoted = false;
        for (int i = start; i < type.length(); i++) {
            char c = type.charAt(i);
            quoted ^= c == '"';
            if (quoted) {
                continue;
            }
            if (depth == 0 && (c == ',' || c == ')')) {
                arguments.add(type.substring(start, i).strip());
                start = i + 1;
            }
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        }
        return arguments;
    }
}
