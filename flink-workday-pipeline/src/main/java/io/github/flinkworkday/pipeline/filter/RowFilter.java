package io.github.flinkworkday.pipeline.filter;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.Setting;

import org.apache.flink.annotation.Internal;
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
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.DataTypeUtils;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Applies a report's {@code row_filter} to its rows. */
@Internal
public final class RowFilter {
    private final Setting condition;
    private final ReportTable report;
    private final Instant now;
    @Nullable private final String exemptFlag;

    /**
     * @param exemptFlag a column that is TRUE for rows that pass whatever the condition says
     */
    public RowFilter(
            Setting condition, ReportTable report, Instant now, @Nullable String exemptFlag) {
        this.now = now;
        this.condition = condition;
        this.report = report;
        this.exemptFlag = exemptFlag;
    }

    /** The report's fields that the condition names. */
    public List<String> fields() {
        List<ConditionTokens.Token> names = tokens();
        return report.layout.type.getFieldNames().stream()
                .filter(field -> isNamed(field, names))
                .toList();
    }

    /** Whether a row may match today, and not tomorrow. */
    public boolean readsTheClock() {
        return tokens().stream().anyMatch(token -> token.is(ConditionParser.CLOCK_WORDS + " NOW"));
    }

    private static boolean isNamed(String field, List<ConditionTokens.Token> tokens) {
        return tokens.stream()
                .anyMatch(
                        token ->
                                token.kind() != ConditionTokens.Kind.TEXT
                                        && token.value().equalsIgnoreCase(field));
    }

    private List<ConditionTokens.Token> tokens() {
        try {
            return ConditionTokens.of(condition.value());
        } catch (ConditionTokens.Mistake e) {
            throw explain(e);
        }
    }

    private ExplainedException explain(ConditionTokens.Mistake mistake) {
        return condition.place().error("row_filter has a mistake " + mistake.getMessage());
    }

    /** The rows that match. */
    public DataStream<RowData> keepMatching(DataStream<RowData> rows, RowType type) {
        return apply(rows, type, table -> table.where(isWanted(table, type)));
    }

    /**
     * All rows, with a last column that is TRUE for those that don't match. Of these only the
     * telling fields are kept: enough to remove a stored row that did match.
     */
    public DataStream<RowData> flagOthers(
            DataStream<RowData> rows, RowType input, RowType output, List<String> telling) {
        String flag = output.getFieldNames().get(input.getFieldCount());
        List<ApiExpression> columns = new ArrayList<>();
        for (RowType.RowField field : input.getFields()) {
            String name = field.getName();
            boolean kept =
                    telling.contains(name) || !report.layout.type.getFieldNames().contains(name);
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
                        table.addColumns(isWanted(table, input).isNotTrue().as(flag))
                                .select(columns.toArray(ApiExpression[]::new)));
    }

    private ApiExpression isWanted(Table rows, RowType type) {
        Map<String, LogicalType> known = new HashMap<>();
        Function<String, LogicalType> typeOf =
                sql ->
                        rows.select(Expressions.callSql(sql))
                                .getResolvedSchema()
                                .getColumnDataTypes()
                                .get(0)
                                .getLogicalType();
        ApiExpression matches =
                Expressions.callSql(
                                ConditionParser.toFlinkSql(
                                        condition.value(),
                                        type,
                                        now.atZone(report.shape.zone),
                                        sql -> known.computeIfAbsent(sql, typeOf)))
                        .isTrue();
        return exemptFlag == null ? matches : matches.or(Expressions.$(exemptFlag));
    }

    private DataStream<RowData> apply(
            DataStream<RowData> rows, RowType output, UnaryOperator<Table> step) {
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(
                        rows.getExecutionEnvironment(), EnvironmentSettings.inBatchMode());
        tables.getConfig().setLocalTimeZone(report.shape.zone);
        try {
            return tables.toDataStream(
                    step.apply(tables.fromDataStream(rows)),
                    DataTypeUtils.toInternalDataType(output));
        } catch (ConditionTokens.Mistake e) {
            throw explain(e);
        } catch (ValidationException | SqlParserException | TableException e) {
            throw condition
                    .place()
                    .error(
                            "row_filter must be a condition in Flink SQL on the columns that are loaded. "
                                    + Failures.explain(e).getMessage());
        }
    }

    /**
     * The failure of a job, in the file's terms if it came from the code that Flink made of the
     * condition.
     */
    public ExplainedException blame(ExplainedException failure) {
        Throwable root = Failures.rootOf(failure);
        boolean evaluating =
                Arrays.stream(root.getStackTrace())
                        .takeWhile(frame -> !frame.getMethodName().equals("collect"))
                        .anyMatch(frame -> frame.getClassName().contains("ExecCalc$"));
        return evaluating
                ? new ExplainedException(
                        ExitStatus.NEEDS_A_PERSON,
                        "%s: row_filter can't be evaluated for a row: %s Nothing was changed. Make the condition hold for every value, with TRY_CAST for instance."
                                .formatted(
                                        condition.place(),
                                        failure.getMessage().replaceFirst("\\.?$", ".")),
                        failure)
                : failure;
    }
}
