package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.config.WorkdayOptions.PromptBounds;
import io.github.flinkworkday.connector.config.WorkdayOptions.PromptType;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.protocol.Query;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.update.ByColumn;
import io.github.flinkworkday.connector.update.ByHiddenCursor;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Partitioned;
import io.github.flinkworkday.connector.update.Prompts;
import io.github.flinkworkday.connector.update.PurgeRule;
import io.github.flinkworkday.connector.update.Schedule;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.Snapshot;
import io.github.flinkworkday.connector.update.SweepOptions;
import io.github.flinkworkday.connector.update.Timeline;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.connector.update.expression.Template;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;

/** Reads the options that say which requests are made, and when. */
final class CursorOptions {
    private CursorOptions() {}

    static ZoneId zone(OptionValues options) {
        try {
            return ZoneId.of(options.required(WorkdayOptions.TIME_ZONE));
        } catch (DateTimeException e) {
            throw options.wrong(WorkdayOptions.TIME_ZONE, "a zone such as 'Europe/London'");
        }
    }

    static Shape shape(Specification specification, RowLayout layout) {
        PromptOptions prompts = specification.prompts;
        Optional<Query> query = specification.protocol.query();
        if (specification.options.has(WorkdayOptions.SPLIT_PROMPT)) {
            query.ifPresent(Query::requireDivisible);
        }
        if (query.isPresent() && prompts.startPrompt != null) {
            query.get().requireWindows(layout.cursor);
        } else if (query.isPresent() && layout.cursor != null) {
            return shapeOfQuery(specification, query.get(), layout.cursor, layout);
        } else if (query.isPresent()) {
            refuseThoseOfCursors(specification.options, WorkdayOptions.CURSOR_COLUMN);
        }
        if (prompts.startPrompt == null) {
            refuseCursorWithoutPrompt(specification.options, layout);
        }
        if (specification.windowSize != null && prompts.endPrompt == null) {
            throw Errors.settings(
                            "'scan.window-size' needs an end prompt, without which an update is one request.")
                    .withRemedy(Remedy.ADD_END_PROMPT);
        }
        Prompts shared = new Prompts(specification.zone, prompts.shared(), specification.axes);
        if (prompts.startPrompt != null) {
            Cursor cursor = cursor(specification, prompts.startPrompt, layout);
            return layout.cursor == null
                    ? new ByHiddenCursor(shared, cursor)
                    : new ByColumn(shared, cursor, layout.cursor, layout.sequence);
        }
        shared.templates.forEach(CursorOptions::refuseOffset);
        boolean keyed = !layout.key.isEmpty();
        return layout.partitionColumns.isEmpty()
                ? new Snapshot(shared, keyed)
                : new Partitioned(shared, keyed);
    }

    /**
     * The query's WHERE bounds the cursor, so no option need say how, nor where the rows begin and
     * end.
     */
    private static Shape shapeOfQuery(
            Specification specification, Query query, String column, RowLayout layout) {
        OptionValues options = specification.options;
        AxisOptions.refuseCursor(options);
        options.onlyWith(WorkdayOptions.CURSOR_START_PROMPT, WorkdayOptions.CURSOR_END_PROMPT);
        Query.Bounds bounds = query.boundsOf(column);
        boolean timestamp = isTimestamp(column, layout.type);
        PromptOptions prompts =
                specification.prompts.hasFirstStart()
                        ? specification.prompts
                        : specification.prompts.startingAt("date('0001-01-01')");
        Duration lookback = options.optionalDuration(WorkdayOptions.CURSOR_LOOKBACK);
        Cursor cursor =
                new Cursor(
                        new Timeline(specification.zone, timestamp, timestamp),
                        new Cursor.PromptNames(bounds.first, bounds.last, bounds.undated),
                        prompts.start,
                        prompts.end,
                        lookback == null ? Duration.ZERO : lookback,
                        specification.windowSize,
                        /* mayBeExclusive= */ false);
        return new ByColumn(
                new Prompts(specification.zone, prompts.shared(), specification.axes),
                cursor,
                column,
                layout.sequence);
    }

    private static void refuseCursorWithoutPrompt(OptionValues options, RowLayout layout) {
        if (layout.cursor != null) {
            throw OptionValues.needs(
                    WorkdayOptions.CURSOR_COLUMN, WorkdayOptions.CURSOR_START_PROMPT);
        }
        refuseThoseOfCursors(options, WorkdayOptions.CURSOR_START_PROMPT);
    }

    /**
     * @param missing the option that would make a cursor
     */
    private static void refuseThoseOfCursors(OptionValues options, ConfigOption<String> missing) {
        options.onlyWith(
                missing,
                WorkdayOptions.CURSOR_END_PROMPT,
                WorkdayOptions.CURSOR_START,
                WorkdayOptions.CURSOR_END,
                WorkdayOptions.CURSOR_INITIAL_OFFSET,
                WorkdayOptions.CURSOR_LOOKBACK,
                WorkdayOptions.CURSOR_REWIND_TO,
                WorkdayOptions.CURSOR_PROMPTS,
                WorkdayOptions.CURSOR_PROMPT_TYPE,
                WorkdayOptions.DELETES_SWEEP_INTERVAL,
                WorkdayOptions.DELETES_SWEEP_RANGE);
    }

    private static void refuseOffset(String prompt, Template value) {
        if (value.usesOffset()) {
            throw Errors.settings(
                    "The prompt %s uses current_offset(), which needs 'cursor.start-prompt'.",
                    prompt);
        }
    }

    static Schedule schedule(OptionValues options, ZoneId zone) {
        options.onlyWith(WorkdayOptions.SCAN_POLL_INTERVAL, WorkdayOptions.DELETES_SWEEP_INTERVAL);
        if (neverSweeps(options) && options.has(WorkdayOptions.DELETES_SWEEP_INTERVAL)) {
            throw Errors.settings(
                    "'deletes.sweep-range' is 'none', so 'deletes.sweep-interval' has nothing to sweep. Remove one of them.");
        }
        return new Schedule(
                options.optionalDuration(WorkdayOptions.SCAN_POLL_INTERVAL),
                neverSweeps(options)
                        ? SweepOptions.NEVER
                        : new SweepOptions(
                                options.optionalDuration(WorkdayOptions.DELETES_SWEEP_INTERVAL),
                                sweepRange(options),
                                purged(options)),
                point(options, WorkdayOptions.CURSOR_INITIAL_OFFSET, zone),
                point(options, WorkdayOptions.CURSOR_REWIND_TO, zone));
    }

    private static boolean neverSweeps(OptionValues options) {
        return "none".equalsIgnoreCase(options.optional(WorkdayOptions.DELETES_SWEEP_RANGE));
    }

    @Nullable
    private static Duration sweepRange(OptionValues options) {
        return neverSweeps(options)
                ? null
                : options.durationOr("all", WorkdayOptions.DELETES_SWEEP_RANGE);
    }

    /** Whoever has set a range has asked for the removal of what it lacks. */
    private static PurgeRule.Fate purged(OptionValues options) {
        if (options.has(WorkdayOptions.DELETES_PURGED)) {
            return PurgeRule.Fate.valueOf(
                    options.choice(WorkdayOptions.DELETES_PURGED, WorkdayOptions.Purged.class)
                            .name());
        }
        return options.has(WorkdayOptions.DELETES_SWEEP_RANGE)
                ? PurgeRule.Fate.REMOVE
                : PurgeRule.Fate.ASK;
    }

    /** For prompts that filter a field which the report does not show. */
    private static Timeline timelineOfPrompts(OptionValues options, RowLayout layout, ZoneId zone) {
        if (layout.key.isEmpty()) {
            throw Errors.settings(
                            "A cursor that is no column needs a key, since its windows overlap. If the report shows the field that the prompts filter, name it as the cursor.")
                    .withRemedy(Remedy.DECLARE_KEY);
        }
        if (sweepRange(options) != null) {
            throw options.wrong(
                    WorkdayOptions.DELETES_SWEEP_RANGE,
                    "'all' for a cursor that is no column, since nothing tells which stored rows lie in a shorter range");
        }
        boolean moments =
                options.has(WorkdayOptions.CURSOR_PROMPT_TYPE)
                        && options.choice(WorkdayOptions.CURSOR_PROMPT_TYPE, PromptType.class)
                                == PromptType.DATE_TIME;
        return new Timeline(zone, moments, moments);
    }

    private static boolean isTimestamp(String column, RowType columns) {
        LogicalType type = columns.getTypeAt(columns.getFieldIndex(column));
        boolean timestamp = type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        if (!timestamp && !type.is(LogicalTypeRoot.DATE)) {
            throw Errors.settings("The cursor column %s is %s.", column, type.asSummaryString())
                    .inColumn(column)
                    .withRemedy(Remedy.RETYPE_CURSOR);
        }
        return timestamp;
    }

    private static Timeline timelineOfColumn(
            OptionValues options, String column, RowType columns, ZoneId zone) {
        boolean timestamp = isTimestamp(column, columns);
        boolean moments =
                options.has(WorkdayOptions.CURSOR_PROMPT_TYPE)
                        ? options.choice(WorkdayOptions.CURSOR_PROMPT_TYPE, PromptType.class)
                                == PromptType.DATE_TIME
                        : timestamp;
        if (moments && !timestamp) {
            throw Errors.settings(
                    "'cursor.prompt-type' is date-time, which needs a TIMESTAMP_LTZ cursor, but %s is a DATE.",
                    column);
        }
        return new Timeline(zone, timestamp, moments);
    }

    private static Cursor cursor(
            Specification specification, String startPrompt, RowLayout layout) {
        OptionValues options = specification.options;
        ZoneId zone = specification.zone;
        PromptOptions prompts = specification.prompts;
        Duration lookback = options.optionalDuration(WorkdayOptions.CURSOR_LOOKBACK);
        boolean goesOn =
                specification.isContinued || options.has(WorkdayOptions.SCAN_POLL_INTERVAL);
        if (lookback == null && layout.cursor == null && goesOn) {
            // Such a mark comes from this clock, and Workday may stamp a change before it shows.
            lookback = Duration.ofDays(1);
        }
        boolean exclusive =
                options.choice(WorkdayOptions.CURSOR_PROMPTS, PromptBounds.class)
                        == PromptBounds.EXCLUSIVE;
        Timeline timeline =
                layout.cursor == null
                        ? timelineOfPrompts(options, layout, zone)
                        : timelineOfColumn(options, layout.cursor, layout.type, zone);

        return new Cursor(
                timeline,
                new Cursor.PromptNames(startPrompt, prompts.endPrompt, /* undated= */ null),
                prompts.start,
                prompts.end,
                lookback == null ? Duration.ZERO : lookback,
                specification.windowSize,
                // Without a column, no row can prove that the prompts include their bounds.
                exclusive || layout.cursor == null);
    }

    @Nullable
    private static Point point(OptionValues options, ConfigOption<String> option, ZoneId zone) {
        try {
            return options.has(option) ? Point.parse(options.required(option), zone) : null;
        } catch (DateTimeException e) {
            throw options.wrong(
                    option,
                    "a date (YYYY-MM-DD) or a timestamp (YYYY-MM-DDThh:mm:ss, with or without an offset)");
        }
    }
}
