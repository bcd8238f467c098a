package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.util.TimeUtils;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
    private static final String LOOKBACK = "cursor.lookback";

    private static final Logger LOG = LoggerFactory.getLogger(SourceOffsets.class);
    private static final ConfigOption<String> LOW =
            ConfigOptions.key("$internal.incremental.low").stringType().noDefaultValue();

    private SourceOffsets() {}

    /** The least low bound of the load that plans a query with this configuration, as text. */
    public static Optional<String> announced(ReadableConfig config) {
        return config.getOptional(LOW);
    }

    static void announce(Configuration config, @Nullable Object low) {
        if (low == null) {
            config.removeConfig(LOW);
        } else {
            config.set(LOW, Values.format(low));
        }
    }

    /** The load drops what lies below its own bound, however far back the source has read. */
    static void warnOfLookbacks(LoadDefinition load, Sources sources) {
        for (TableName table : sources.readBy(load)) {
            sources.find(table)
                    .map(found -> found.getOptions().get(LOOKBACK))
                    .filter(lookback -> !covers(load.lookback, lookback))
                    .ifPresent(
                            lookback ->
                                    LOG.warn(
                                            "'{}' of {} has no effect on the load of {}, which takes only the rows after its own mark. Set 'load.lookback' of {} to '{}'{}.",
                                            LOOKBACK,
                                            table,
                                            load.table,
                                            load.table,
                                            lookback,
                                            load.key.isEmpty()
                                                    ? ", which needs a primary key"
                                                    : ""));
        }
    }

    private static boolean covers(@Nullable String own, String sources) {
        try {
            return TimeUtils.parseDuration(own == null ? "0" : own)
                            .compareTo(TimeUtils.parseDuration(sources))
                    >= 0;
        } catch (IllegalArgumentException notADuration) {
            return own != null;
        }
    }
}
