package io.github.flinkworkday.incremental.job;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.ExceptionUtils;

import java.util.function.Supplier;

/**
 * Flink fails to plan the {@code AVG} of a decimal over any source that can take aggregates, before
 * it asks that source. So a table with a decimal takes them only for a caller that can plan its
 * statement again.
 */
@Internal
public final class AggregatePushDown {
    public static final ConfigOption<Boolean> CAN_PLAN_AGAIN =
            ConfigOptions.key("$internal.incremental.can-plan-again")
                    .booleanType()
                    .defaultValue(false);

    private AggregatePushDown() {}

    /** Plans with aggregates in the warehouse, and again without them if Flink fails over that. */
    public static <T> T whereFlinkCan(TableConfig config, Supplier<T> planning) {
        config.set(CAN_PLAN_AGAIN, true);
        try {
            return planning.get();
        } catch (TableException e) {
            if (ExceptionUtils.findThrowableWithMessage(e, "DecimalAvgAggFunction").isEmpty()) {
                throw e;
            }
        } finally {
            config.set(CAN_PLAN_AGAIN, false);
        }
        return planning.get();
    }

    /** A load that reads a query's plan must find all of its operators there. */
    public static boolean isSafe(RowType columns, ReadableConfig config) {
        boolean hasDecimal = columns.getChildren().stream().anyMatch(DecimalType.class::isInstance);
        return !config.get(SourceOffsets.PLAN_ONLY) && (!hasDecimal || config.get(CAN_PLAN_AGAIN));
    }
}
