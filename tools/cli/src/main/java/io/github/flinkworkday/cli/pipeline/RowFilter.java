package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.bundle.Setting;
import io.github.flinkworkday.cli.console.Failures;
import io.github.flinkworkday.connector.config.ReportTable;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.ApiExpression;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.DataTypeUtils;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A report's {@code row_filter}. Only this part of a pipeline needs Flink's table planner. */
final class RowFilter {
    private static final Pattern TOKEN =
            Pattern.compile(
                    "'(?:[^']++|'')*+'|\"([^\"]*+)\"|`([^`]*+)`|([\\p{L}_][\\p{L}\\p{N}_]*+)(?=(\\s*+[('])?)|!=|==");

    private final Setting condition;
    private final ReportTable report;

    RowFilter(Setting condition, ReportTable report) {
        this.condition = condition;
        this.report = report;
    }

    /** The rows that match, for a table without a key. */
    DataStream<RowData> keepMatching(DataStream<RowData> rows, RowType type) {
        return apply(rows, type, table -> table.where(isWanted(type)));
    }

    /**
     * All rows, with a last column that is TRUE for those that don't match. Of these only key and
     * sequence are kept: enough to remove an earlier version that did match.
     */
    DataStream<RowData> flagOthers(DataStream<RowData> rows, RowType input, RowType output) {
        String flag = output.getFieldNames().get(input.getFieldCount());
        List<ApiExpression> columns = new ArrayList<>();
        for (RowType.RowField field : input.getFields()) {
            String name = field.getName();
            boolean kept =
                    report.layout.key.contains(name)
                            || report.layout.sequence.contains(name)
                            || !report.layout.type.getFieldNames().contains(name);
            columns.add(
                    kept
                            ? Expressions.$(name)
                            : Expressions.ifThenElse(
                                            Expressions.$(flag),
                                            Expressions.nullOf(DataTypes.of(field.getType())),
                                            Expressions.$(name))
                                    .as(name));
        }
        columns.add(Expressions.$(flag));
        return apply(
                rows,
                output,
                table ->
                        table.addColumns(isWanted(input).isNotTrue().as(flag))
                                .select(columns.toArray(ApiExpression[]::new)));
    }

    private ApiExpression isWanted(RowType type) {
        ApiExpression matches =
                Expressions.callSql(inFlinkSql(condition.value(), type.getFieldNames())).isTrue();
        return type.getFieldIndex(ReportReader.WAITING) < 0
                ? matches
                : matches.or(Expressions.$(ReportReader.WAITING));
    }

    private DataStream<RowData> apply(
            DataStream<RowData> rows, RowType output, UnaryOperator<Table> step) {
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(
                        rows.getExecutionEnvironment(), EnvironmentSettings.inBatchMode());
        tables.getConfig().setLocalTimeZone(report.rules.zone);
        try {
            return tables.toDataStream(
                    step.apply(tables.fromDataStream(rows)),
                    DataTypeUtils.toInternalDataType(output));
        } catch (ValidationException | SqlParserException | TableException e) {
            throw condition
                    .place()
                    .error(
                            "row_filter must be a condition in Flink SQL on the columns that are loaded. "
                                    + Failures.explain(e).getMessage());
        }
    }

    /** Databricks ignores the case of names, quotes text either way, and has != and ==. */
    static String inFlinkSql(String condition, List<String> columns) {
        return TOKEN.matcher(condition)
                .replaceAll(token -> Matcher.quoteReplacement(translate(token, columns)));
    }

    private static String translate(MatchResult token, List<String> columns) {
        if (token.group(1) != null) {
            return "'" + token.group(1).replace("'", "''") + "'";
        } else if (token.group(4) != null) {
            // A function or a typed literal, as in DATE '2025-01-01'.
            return token.group();
        }
        String name = token.group(2) != null ? token.group(2) : token.group(3);
        if (name == null) {
            return Map.of("!=", "<>", "==", "=").getOrDefault(token.group(), token.group());
        }
        return columns.stream()
                .filter(name::equalsIgnoreCase)
                .min(Comparator.comparing(column -> !column.equals(name)))
                .map(column -> "`" + column + "`")
                .orElse(token.group());
    }
}
