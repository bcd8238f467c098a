package io.github.flinkworkday.incremental.definition;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of {@code CREATE TABLE} that make a table the target of a load. */
@Internal
public final class LoadOptions {
    static final ConfigOption<String> KIND = text("load.kind", "stage, fact, pit or business-pit.");
    static final ConfigOption<String> FROM = text("load.from", "The table or view to load from.");
    public static final ConfigOption<String> CURSOR =
            text(
                    "load.cursor",
                    "A column or expression that grows with every change. Without one, the table is a snapshot of its source.");
    static final ConfigOption<Boolean> INCLUSIVE =
            ConfigOptions.key("load.inclusive")
                    .booleanType()
                    .noDefaultValue()
                    .withDescription(
                            "Whether rows at the mark are read again. The default for a date or timestamp.");
    public static final ConfigOption<String> LOOKBACK =
            text(
                    "load.lookback",
                    "How far before the mark to read: a duration, or a number for a numeric cursor.");
    static final ConfigOption<String> ON_NULL =
            text(
                    "load.on-null",
                    "What a row without a cursor value does: fail (the default), skip or load.");
    public static final ConfigOption<String> WRITE =
            text(
                    "load.write",
                    "upsert (the default with a key), append (without), insert-new or history.");
    static final ConfigOption<String> SEQUENCE_BY =
            text(
                    "load.sequence-by",
                    "The table's columns that order the versions of a key, before the cursor does.");
    public static final ConfigOption<String> DELETE_WHEN =
            text("load.delete-when", "A condition on the source's row that removes its key.");
    static final ConfigOption<Boolean> ALLOW_REPEATS =
            ConfigOptions.key("load.allow-repeats")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Whether a table without a key may load a range that it has loaded before.");
    public static final ConfigOption<String> KEY =
            text("load.key", "The primary key of a table that takes its columns from its source.");
    static final ConfigOption<String> GROUP =
            text(
                    "load.group",
                    "The columns of a group, which is read and replaced whole when it has a change.");
    static final ConfigOption<String> CHANGES =
            text(
                    "load.changes",
                    "The table or view whose rows name the changed groups, and have the cursor.");
    static final ConfigOption<Boolean> TRACK_CHANGES =
            ConfigOptions.key("load.track-changes")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Whether the table has a view of its rows and their old states.");
    static final ConfigOption<String> CHANGES_RETENTION =
            text("load.changes-retention", "How long old rows are kept: 35 days by default.");
    static final ConfigOption<Boolean> PROTECT =
            ConfigOptions.key("load.protect")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Whether rows stay that the source no longer has, even in a full refresh.");
    public static final ConfigOption<String> MAX_DELETE_SHARE =
            text(
                    "load.max-delete-share",
                    "The share of its rows that a table may lose in one load: 0.5 by default.");
    public static final ConfigOption<String> PIT_SNAPSHOTS =
            text(
                    "pit.snapshots",
                    "The column, as table.column, of the dates or times for which each key has a row.");
    static final ConfigOption<String> PIT_HUB =
            text("pit.hub", "The hub whose keys the table has.");
    static final ConfigOption<String> PIT_KEY =
            text(
                    "pit.key",
                    "The key columns of the hub and the satellites, with semicolons between them.");
    static final ConfigOption<String> PIT_SATELLITES =
            text("pit.satellites", "The satellites, with semicolons between them.");
    public static final ConfigOption<String> PIT_TIME =
            text("pit.time", "The column or expression that dates a satellite's versions.");

    private LoadOptions() {}

    private static ConfigOption<String> text(String key, String description) {
        return ConfigOptions.key(key).stringType().noDefaultValue().withDescription(description);
    }
}
