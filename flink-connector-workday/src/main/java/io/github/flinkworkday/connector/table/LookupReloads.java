package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.TimedCacheReloadTrigger;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Flink's standard {@code lookup.*} options, which say when a lookup join reads the report again.
 */
final class LookupReloads {
    private static final ConfigOption<Duration> INTERVAL =
            LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL;

    static final List<ConfigOption<?>> OPTIONS =
            List.of(
                    LookupOptions.CACHE_TYPE,
                    LookupOptions.FULL_CACHE_RELOAD_STRATEGY,
                    INTERVAL,
                    LookupOptions.FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE,
                    LookupOptions.FULL_CACHE_TIMED_RELOAD_ISO_TIME,
                    LookupOptions.FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS);

    private static final Duration USUAL_INTERVAL = Duration.ofHours(1);

    private final Configuration options = new Configuration();

    LookupReloads(Map<String, String> ofTable, @Nullable Duration pollInterval) {
        options.set(LookupOptions.CACHE_TYPE, LookupOptions.LookupCacheType.FULL);
        options.set(INTERVAL, pollInterval == null ? USUAL_INTERVAL : pollInterval);
        Set<String> given =
                ofTable.keySet().stream()
                        .filter(LookupReloads::isOption)
                        .collect(Collectors.toSet());
        given.forEach(key -> set(key, ofTable.getOrDefault(key, "").strip()));
        if (given.stream().anyMatch(key -> key.startsWith(unusedPrefix()))) {
            throw Errors.settings(
                    "The options that begin with '%s' do nothing while '%s' is %s. Remove them, or change that.",
                    unusedPrefix(),
                    LookupOptions.FULL_CACHE_RELOAD_STRATEGY.key(),
                    isTimed() ? "TIMED" : "PERIODIC");
        }
        try {
            newTrigger();
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw Errors.settings(
                    "The 'lookup.full-cache' options give no schedule: %s", reasonOf(e));
        }
    }

    static boolean isOption(String key) {
        return key.startsWith("lookup.");
    }

    CacheReloadTrigger newTrigger() {
        return isTimed()
                ? TimedCacheReloadTrigger.fromConfig(options)
                : PeriodicCacheReloadTrigger.fromConfig(options);
    }

    private boolean isTimed() {
        return options.get(LookupOptions.FULL_CACHE_RELOAD_STRATEGY)
                == LookupOptions.ReloadStrategy.TIMED;
    }

    private String unusedPrefix() {
        return isTimed() ? "lookup.full-cache.periodic-reload" : "lookup.full-cache.timed-reload";
    }

    private void set(String key, String value) {
        Optional<ConfigOption<?>> option =
                OPTIONS.stream().filter(each -> each.key().equals(key)).findFirst();
        if (option.isEmpty()) {
            throw Errors.settings(
                    "%s is not an option of the Workday connector, whose lookups keep a full cache. They take %s.",
                    Errors.quote(key),
                    OPTIONS.stream().map(ConfigOption::key).collect(Collectors.toList()));
        }
        if (option.get() == LookupOptions.CACHE_TYPE && !value.equalsIgnoreCase("FULL")) {
            throw Errors.settings(
                    "'%s' is %s, but must be FULL, since a report cannot be asked for one key.",
                    key, Errors.quote(value));
        }
        // Flink would read a bare 5 as milliseconds, and run the report without pause.
        if (option.get() == INTERVAL && value.matches("\\d+")) {
            throw Errors.settings(
                    "'%s' is %s, but must have its unit, as in '15 min'.",
                    key, Errors.quote(value));
        }
        options.setString(key, value);
        try {
            options.get(option.get());
        } catch (IllegalArgumentException e) {
            throw Errors.settings("'%s' cannot be %s: %s", key, Errors.quote(value), reasonOf(e));
        }
    }

    private static String reasonOf(RuntimeException refusal) {
        return String.valueOf(Objects.requireNonNullElse(refusal.getCause(), refusal).getMessage());
    }
}
