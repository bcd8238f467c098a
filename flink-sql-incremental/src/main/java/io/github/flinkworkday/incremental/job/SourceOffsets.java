package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

import javax.annotation.Nullable;

import java.util.Optional;

/**
 * Connectors that keep a cursor of their own, which a load recognizes by three option names. Such a
 * connector starts at its own offset whatever the query asks, so it must be given the load's.
 */
@Internal
public final class SourceOffsets {
    public static final String COLUMN = "cursor.column";
    public static final String OFFSET = "cursor.initial-offset";
    public static final String LOOKBACK = "cursor.lookback";

    private static final ConfigOption<String> LOW =
            ConfigOptions.key("$internal.incremental.low").stringType().noDefaultValue();

    /** Set while a query is planned only for its plan to be read, without the load's bound. */
    public static final ConfigOption<Boolean> PLAN_ONLY =
            ConfigOptions.key("$internal.incremental.plan-only").booleanType().defaultValue(false);

    private SourceOffsets() {}

    /** The least low bound of the load that plans a query with this configuration, as text. */
    public static Optional<String> announced(ReadableConfig config) {
        return config.getOptional(LOW).filter(low -> !low.isEmpty());
    }

    /**
     * An option that is removed would keep the value that planning has copied to the environment.
     */
    static void announce(Configuration config, @Nullable Object low) {
        config.set(LOW, low == null ? "" : Values.format(low));
    }
}
