package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.bundle.Setting;
import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.format.KeyedHash;
import io.github.flinkworkday.incremental.commit.Commit;
import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Sql;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What earlier runs left in the warehouse for one table: its columns, the mark in its log, and the
 * properties that each commit stores beside them. The properties' names are a stored format.
 */
public record StoredState(
        @Nullable StoredTable table,
        @Nullable Object mark,
        boolean wasReset,
        Map<String, String> properties) {
    static final StoredState NONE = new StoredState(null, null, false, Map.of());

    private static final String VERSION = "workday.version";
    private static final String CURRENT_VERSION = "1";
    private static final String FIRST_START = "workday.first-start";
    private static final String PROMPTS_PROVED = "workday.prompts-proved";
    private static final String UNLISTED_COLUMNS = "workday.unlisted-columns";
    private static final String CATALOG = "workday.catalog";
    static final String SWEPT_AT = "workday.swept-at";

    /** Set while an update has committed some of its slices: the time of the first. */
    static final String UNFINISHED_SINCE = "workday.unfinished-since";

    /** The parts of a table's definition that its rows and its mark depend on. */
    private enum Identity {
        REPORT("workday.report", "URL, parameters or prompts"),
        KEY("workday.key", "key or cursor"),
        FILTER("workday.row-filter", "row_filter"),
        HASHING("workday.hashing", "hash-columns or hash-secret");

        final String property;
        final String label;

        Identity(String property, String label) {
            this.property = property;
            this.label = label;
        }

        String of(Feed feed, ReportTable table) {
            Setting filter = feed.report.table().rowFilter();
            return switch (this) {
                case REPORT -> table.reportIdentity();
                case KEY -> table.keyIdentity();
                case FILTER -> filter == null ? "none" : filter.value();
                case HASHING ->
                        table.hashSecret == null
                                ? "none"
                                : new TreeSet<>(ReportColumns.hashedPaths(feed))
                                                .toString()
                                                .toLowerCase(Locale.ROOT)
                                        + " with secret "
                                        + KeyedHash.fingerprint(table.hashSecret.resolve());
            };
        }
    }

    /** Whether a pipeline loads the table without a cursor, which leaves its log untyped. */
    public static boolean isSnapshot(Session session, TableName name, IncrementLog log) {
        return log.valueType().is(LogicalTypeFamily.CHARACTER_STRING)
                && session.tables()
                        .record(name)
                        .section(TableRecord.Section.PROPERTY)
                        .containsKey(VERSION);
    }

    static StoredState read(Session session, TableName name) {
        Optional<StoredTable> table = session.tables().find(name);
        if (table.isEmpty()) {
            return NONE;
        }
        return of(
                table.get(),
                IncrementLog.find(session, name).map(IncrementLog::marks).orElse(Marks.NONE));
    }

    /** The state that the load's commits are checked against. */
    static StoredState read(TableLoad load) {
        return load.table().map(table -> of(table, load.marks())).orElse(NONE);
    }

    private static StoredState of(StoredTable table, Marks marks) {
        Map<String, String> properties = table.record().section(TableRecord.Section.PROPERTY);
        String version = properties.getOrDefault(VERSION, CURRENT_VERSION);
        if (!version.equals(CURRENT_VERSION)) {
            throw CommandException.needsAPerson(
                    table.name()
                            + " was loaded by a newer flink-workday (pipeline format "
                            + version
                            + "). Upgrade this one.");
        } else if (!table.record().section(TableRecord.Section.LOAD).isEmpty()) {
            throw CommandException.needsAPerson(
                    table.name()
                            + " is the target of a load in Flink SQL. Choose another destination_table.");
        }
        boolean wasReset =
                marks.entry(Dataflow.DEFAULT)
                        .filter(
                                entry ->
                                        entry.value() == null
                                                && Stream.of("reset", "override")
                                                        .anyMatch(
                                                                origin ->
                                                                        origin.equals(
                                                                                entry.get(
                                                                                        "origin"))))
                        .isPresent();
        return new StoredState(table, marks.of(Dataflow.DEFAULT), wasReset, properties);
    }

    Progress progress(ReportTable report) {
        Point from =
                mark == null ? report.schedule.initialOffset : pointOf(mark, report.rules.zone);
        if (!report.reportIdentity().equals(properties.get(Identity.REPORT.property))) {
            // After a reset, what was learnt about another report says nothing about this one.
            return new Progress(from, null, false);
        }
        return new Progress(
                from, firstStart(report), Boolean.parseBoolean(properties.get(PROMPTS_PROVED)));
    }

    /** The earliest start of any update so far. */
    @Nullable
    Point firstStart(ReportTable report) {
        String firstStart = properties.get(FIRST_START);
        return firstStart == null ? null : Point.parse(firstStart, report.rules.zone);
    }

    static Point pointOf(Object mark, ZoneId zone) {
        try {
            return Point.parse(mark.toString(), zone);
        } catch (DateTimeException e) {
            throw CommandException.needsAPerson(
                    "The mark in the increment log, "
                            + mark
                            + ", is neither a date nor a time. Set it with the rewind command, or start over with reset.");
        }
    }

    /** A point as the increment log holds it. */
    @Nullable
    static Object valueOf(@Nullable Point point) {
        if (point == null) {
            return null;
        }
        return point.isDate() ? point.toDate(ZoneOffset.UTC) : point.toInstant(ZoneOffset.UTC);
    }

    /** The greatest value of a column among the stored rows, if there is one. */
    @Nullable
    Object greatest(Session session, String columnName) {
        Column column = table == null ? null : table.column(columnName).orElse(null);
        if (table == null || column == null) {
            return null;
        }
        String query =
                "SELECT "
                        + RowReader.asText("max(" + Sql.quote(column.name()) + ")")
                        + " FROM "
                        + session.sql(table.name());
        return session.query(
                        query, row -> Optional.ofNullable(RowReader.value(row, 1, column.type())))
                .get(0)
                .orElse(null);
    }

    Optional<Instant> time(String property) {
        return Optional.ofNullable(properties.get(property)).map(Instant::parse);
    }

    /** The columns that loads made, as opposed to those that a person added. */
    Map<String, LogicalType> loadedColumns() {
        Map<String, LogicalType> columns = new LinkedHashMap<>();
        if (table != null) {
            Set<String> ours = table.record().section(TableRecord.Section.TYPE).keySet();
            for (Column column : table.dataColumns()) {
                if (ours.contains(column.name())) {
                    columns.put(column.name(), column.type().copy(true));
                }
            }
        }
        return columns;
    }

    /** The columns that the report's rows had although its XSD did not list them. */
    Set<String> unlistedColumns() {
        return Set.copyOf(properties.getOrDefault(UNLISTED_COLUMNS, "").lines().toList());
    }

    /** Says what differs from the definition that the table was loaded under, if anything does. */
    Optional<String> changedDefinition(Feed feed, ReportTable report) {
        return firstChange(feed, report, Identity.values());
    }

    boolean hashingChanged(Feed feed, ReportTable report) {
        return firstChange(feed, report, Identity.HASHING).isPresent();
    }

    private Optional<String> firstChange(Feed feed, ReportTable report, Identity... parts) {
        for (Identity part : parts) {
            String before = properties.get(part.property);
            String now = part.of(feed, report);
            if (before != null && !before.equals(now)) {
                return Optional.of(
                        "The "
                                + part.label
                                + " changed since the table was loaded, from \""
                                + before
                                + "\" to \""
                                + now
                                + "\".");
            }
        }
        return Optional.empty();
    }

    /**
     * Going on from the mark under another definition would skip rows that were never read. Without
     * a mark, the rows that a run leaves standing still have the old key and the old hashes.
     */
    void requireSameDefinition(Feed feed, ReportTable report) {
        requireHistoryKept(feed);
        Optional<String> change = Optional.empty();
        if (mark != null) {
            change = changedDefinition(feed, report);
        } else if (feed.isIncremental()) {
            change = firstChange(feed, report, Identity.KEY, Identity.HASHING);
        } else if (table != null && table.marksDeletes()) {
            change = firstChange(feed, report, Identity.HASHING);
        }
        if (change.isPresent()) {
            throw CommandException.needsAPerson(change.get() + " " + feed.fullRefreshAdvice());
        }
    }

    /**
     * Targets that differ only in catalog would otherwise load each other's table, even by a full
     * refresh.
     */
    void requireSameCatalog(Feed feed) {
        String before = properties.getOrDefault(CATALOG, "");
        String now = feed.report.destination().catalog();
        if (!wasReset && !before.isEmpty() && !now.isEmpty() && !before.equalsIgnoreCase(now)) {
            throw CommandException.needsAPerson(
                    "The table belongs to the catalog %s, and this report to %s. Nothing was changed. Give each catalog a warehouse of its own under warehouses, or choose the right --target. If the catalog was only renamed, run %s first."
                            .formatted(before, now, feed.logCommand("reset", "")));
        }
    }

    /**
     * Says so if a snapshot is about to replace the rows of another report, or of another tenant.
     */
    Optional<String> otherReport(Feed feed, ReportTable report) {
        String before = properties.get(Identity.REPORT.property);
        String now = report.endpoint.url.host() + report.endpoint.url.path();
        return feed.isIncremental() || before == null || before.startsWith(now + " {")
                ? Optional.empty()
                : Optional.of(
                        "The table was loaded from %s, and %s replaces its rows."
                                .formatted(before.replaceFirst("(?s) \\{.*", ""), now));
    }

    /** A snapshot would delete whatever rows another program has put into its table. */
    void requireOwnTable(Feed feed, Session session) {
        if (table != null
                && !feed.isIncremental()
                && !properties.containsKey(VERSION)
                && session.exists(session.sql(table.name()))) {
            throw CommandException.needsAPerson(
                    "The table has rows that no pipeline loaded, and a snapshot would replace them."
                            + " Choose another destination_table, or pass --full-refresh, which deletes them.");
        }
    }

    /** Workday cannot give old versions again, so no run may discard them. */
    void requireHistoryKept(Feed feed) {
        if (table != null && table.keepsHistory() && !feed.report.table().history()) {
            throw CommandException.needsAPerson(
                    "The table keeps a history, and the file no longer asks for one."
                            + " Restore scd_type: SCD_TYPE_2, or drop the table to give the history up.");
        }
    }

    void save(
            Commit commit, Feed feed, ReportTable report, Progress progress, Set<String> unlisted) {
        String catalog = feed.report.destination().catalog();
        commit.property(CATALOG, catalog.isEmpty() ? properties.get(CATALOG) : catalog);
        for (Identity part : Identity.values()) {
            commit.property(part.property, part.of(feed, report));
        }
        commit.property(VERSION, CURRENT_VERSION)
                .property(FIRST_START, Objects.toString(progress.firstStart, null))
                .property(PROMPTS_PROVED, String.valueOf(progress.promptsProved))
                .property(UNLISTED_COLUMNS, String.join("\n", unlisted));
    }
}
