package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads the values of prompts from the tables that list them. */
record ValueLists(PipelineTable table) {
    /**
     * The rows of the one table that these axes draw on, in order, each with a value for every
     * axis. Empty if the table does not exist.
     */
    Optional<List<List<String>>> read(List<Axis> axes) {
        TableName name = table.sourceOf(axes.get(0)).table();
        StoredState list = StoredState.of(name.toString(), table.destination().state(name));
        if (!list.exists()) {
            return Optional.empty();
        }
        List<String> values =
                axes.stream()
                        .map(axis -> columnOf(list, name, table.sourceOf(axis).column()))
                        .toList();
        Stream<String> orders = axes.stream().map(axis -> axis.orderBy).filter(Objects::nonNull);
        List<String> asked =
                Stream.concat(orders.map(order -> columnOf(list, name, order)), values.stream())
                        .distinct()
                        .toList();
        List<List<Object>> rows;
        try (OpenTable open = table.destination().read(name)) {
            rows = open.distinct(asked, Shape.MOST_PARTITIONS + 1);
        }
        if (rows.size() > Shape.MOST_PARTITIONS) {
            throw ExplainedException.needsAPerson(
                    "%s lists more than %s for values-from. Narrow it, as with a row_filter."
                            .formatted(name, Wording.count(Shape.MOST_PARTITIONS, "value")));
        }
        List<Integer> positions = values.stream().map(asked::indexOf).toList();
        List<List<String>> all =
                ListOrder.sorted(rows).stream()
                        .map(row -> textsAt(positions, row))
                        .distinct()
                        .toList();
        List<List<String>> whole =
                all.stream().filter(row -> row.stream().noneMatch(String::isBlank)).toList();
        if (whole.isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "%s has no row with %s, so there is nothing to ask for. Check that table's report."
                            .formatted(name, String.join(" and ", values)));
        } else if (whole.size() < all.size() && !table.options().skipsBlankValues()) {
            throw ExplainedException.needsAPerson(
                    "Rows of %s lack %s, so what belongs to them can't be asked for. Nothing was changed. Have the value filled in, or set on-blank-value: skip under options."
                            .formatted(name, String.join(" or ", values)));
        }
        if (axes.stream().allMatch(axis -> axis.orderBy == null)
                && axes.stream().anyMatch(axis -> axis.reread < whole.size())
                && !ListOrder.isEvident(whole)) {
            throw table.report()
                    .place()
                    .error(
                            "reread counts the last values of %s, and their spelling does not tell which those are. Name a column that orders them in partition.%s.order-by."
                                    .formatted(name, axes.get(axes.size() - 1).column));
        }
        return Optional.of(whole);
    }

    /** A column may be named as the table does, or as its report does. */
    private String columnOf(StoredState list, TableName name, String typed) {
        List<String> columns =
                Stream.concat(
                                list.table().loadedColumns().keySet().stream(),
                                list.table().otherColumns().stream())
                        .toList();
        Optional<String> found =
                find(columns, list, typed::equals)
                        .or(() -> find(columns, list, typed::equalsIgnoreCase));
        if (found.isEmpty()) {
            throw table.report()
                    .place()
                    .error(
                            "%s has no column %s.%s"
                                    .formatted(name, typed, Wording.hint(typed, columns)));
        }
        String column = found.get();
        LogicalType type = list.table().loadedColumns().get(column);
        if (type != null && !type.getChildren().isEmpty()) {
            throw table.report()
                    .place()
                    .error(
                            "%s of %s is a list or a group, and a prompt takes single values. For the id of an instance, set columns.ids on that report."
                                    .formatted(column, name));
        }
        return column;
    }

    private static Optional<String> find(
            List<String> columns, StoredState list, Predicate<String> matches) {
        Map<String, String> fields = list.properties().fields();
        return columns.stream()
                .filter(column -> matches.test(column) || matches.test(fields.get(column)))
                .findFirst();
    }

    private static List<String> textsAt(List<Integer> positions, List<Object> row) {
        return positions.stream().map(row::get).map(ValueLists::textOf).toList();
    }

    /** The year 2025 is asked as 2025, whatever the scale of its column. */
    private static String textOf(@Nullable Object value) {
        return value instanceof BigDecimal number
                ? number.stripTrailingZeros().toPlainString()
                : Objects.toString(value, "");
    }
}
