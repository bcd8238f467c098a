package io.github.flinkworkday.incremental.mirror;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/**
 * All that a warehouse keeps beside a table's rows, as text that another store can carry: the
 * table's record, and the end of its log.
 */
@Internal
public final class StoredBookmark {
    private static final Set<String> SET_BY_A_PERSON =
            Set.of("start", "rewind", "reset", "override");
    private static final String LAST_ENTRIES =
            "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM %s l QUALIFY row_number() OVER (ORDER BY l.id DESC) <= 50"
                    + " OR l.id = max(l.id) OVER (PARTITION BY l.dataflow, l.dataflow_set) ORDER BY l.id";

    /** Null for a table without a log. */
    public final @Nullable String markType;

    /** Oldest first, each by column. */
    public final List<Map<String, String>> log;

    private final TableRecord record;

    public StoredBookmark(
            Map<String, String> record, @Nullable String markType, List<Map<String, String>> log) {
        this.record = new TableRecord(record);
        this.markType = markType;
        this.log = log;
    }

    static StoredBookmark of(Session session, StoredTable table) {
        IncrementLog log = IncrementLog.find(session, table.name(), table.record()).orElse(null);
        if (log == null) {
            return new StoredBookmark(table.record().entries(), null, List.of());
        }
        List<String> columns = Column.namesOf(log.columns());
        List<Map<String, String>> entries = new ArrayList<>();
        for (List<String> row :
                session.texts(String.format(LAST_ENTRIES, session.sql(table.name().log())))) {
            Map<String, String> entry = new LinkedHashMap<>();
            columns.forEach(column -> entry.put(column, row.get(columns.indexOf(column))));
            entry.values().removeIf(Objects::isNull);
            entries.add(entry);
        }
        return new StoredBookmark(
                table.record().entries(),
                log.valueType().copy(true).asSerializableString(),
                entries);
    }

    void restore(Session session, TableName table) {
        if (markType != null) {
            LogicalType type = LogicalTypeParser.parse(markType, getClass().getClassLoader());
            List<String> columns =
                    Column.namesOf(IncrementLog.create(session, table, type).columns());
            String rows =
                    log.stream()
                            .map(entry -> Sql.tuple(columns.stream().map(entry::get)))
                            .collect(joining(", "));
            session.execute("INSERT INTO " + session.sql(table.log()) + " VALUES " + rows);
        }
        session.tables().save(table, record);
    }

    public Map<String, String> record() {
        return record.entries();
    }

    /** The type that commits gave a column. */
    public Optional<LogicalType> type(String column) {
        return record.type(column);
    }

    /** Whether commits fill the table's {@code _loaded_at}. */
    public boolean isStamped() {
        return record.has(TableRecord.Flag.STAMPED);
    }

    public boolean keepsHistory() {
        return record.has(TableRecord.Flag.HISTORY);
    }

    public Instant nextCommitTime(Instant now) {
        return record.nextCommitTime(now);
    }

    /** The mark that was set last; empty text if there is none. */
    public String lastMark() {
        return log.isEmpty() ? "" : log.get(log.size() - 1).getOrDefault(IncrementLog.VALUE, "");
    }

    /** The newest entry of each dataflow, which sets its mark. */
    public List<Map<String, String>> markEntries() {
        Map<List<String>, Map<String, String>> newest = new LinkedHashMap<>();
        for (Map<String, String> entry : log) {
            newest.remove(dataflowOf(entry));
            newest.put(dataflowOf(entry), entry);
        }
        return List.copyOf(newest.values());
    }

    /** Whether no one has loaded the table or moved its mark between the two. */
    public boolean isSameAs(StoredBookmark other) {
        return record().equals(other.record()) && log.equals(other.log);
    }

    /** Whether the loads since the earlier one have left all as it was but the log. */
    public boolean onlyRepeats(StoredBookmark earlier) {
        return timeless().equals(earlier.timeless())
                && Objects.equals(markType, earlier.markType)
                && loadedMarks().isPresent()
                && loadedMarks().equals(earlier.loadedMarks());
    }

    private Map<String, String> timeless() {
        return record.withCommitTime(Instant.EPOCH).entries();
    }

    /** By dataflow. Empty if a person has set one, since the next load must replace that entry. */
    private Optional<Map<List<String>, String>> loadedMarks() {
        Map<List<String>, String> values = new HashMap<>();
        for (Map<String, String> entry : markEntries()) {
            if (SET_BY_A_PERSON.contains(entry.getOrDefault("origin", "override"))) {
                return Optional.empty();
            }
            values.put(dataflowOf(entry), entry.get(IncrementLog.VALUE));
        }
        return Optional.of(values);
    }

    private static List<String> dataflowOf(Map<String, String> entry) {
        return Arrays.asList(
                entry.get(IncrementLog.DATAFLOW), entry.get(IncrementLog.DATAFLOW_SET));
    }

    public List<String> key() {
        return record.key();
    }
}
