package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** The rows of an increment log with which people move its marks. */
@Internal
public final class Overrides {
    /** Rows of these origins were written for a dataflow that the table then had. */
    private static final Set<String> CHECKED_ORIGINS = Set.of("start", "rewind", "reset");

    private static final String SINCE_LAST_LOAD =
            "WHERE l.id > COALESCE((SELECT id FROM %s WHERE duration_ms IS NOT NULL ORDER BY id DESC LIMIT 1), 0) ORDER BY l.id";

    private final IncrementLog log;
    private final LogTable table;

    Overrides(IncrementLog log, LogTable table) {
        this.log = log;
        this.table = table;
    }

    /**
     * Sets a mark, in either direction.
     *
     * @param dataflow {@code name} or {@code name.set}; null for all
     * @param value as a person typed it
     * @param zone of an instant that has no offset
     */
    public LogEntry rewind(@Nullable String dataflow, String value, ZoneId zone) {
        Object mark;
        try {
            mark = Values.parse(log.valueType(), value, zone);
        } catch (IncrementalLoadException e) {
            throw e.after("Cannot set the mark of %s.", table.owner);
        }
        return set(dataflow, mark, "rewind");
    }

    /** Makes a dataflow, or with null all of them, start over. The earlier rows stay. */
    public LogEntry reset(@Nullable String dataflow) {
        return set(dataflow, null, "reset");
    }

    /** Appends a person's row, by column. One without a value takes its default. */
    public void append(Map<String, Object> fields) {
        Map<String, Object> row = new LinkedHashMap<>(fields);
        row.values().removeIf(Objects::isNull);
        row.putIfAbsent(IncrementLog.VALUE, null);
        table.insert(row);
    }

    /** Refuses a person's row, newer than the last load, that holds for none of these dataflows. */
    public void refuseThoseForNobody(Collection<Dataflow> flows) {
        for (LogEntry entry : table.select(String.format(SINCE_LAST_LOAD, table.sql()))) {
            if (!CHECKED_ORIGINS.contains(String.valueOf(entry.get(LogTable.ORIGIN)))
                    && flows.stream().noneMatch(entry::holdsFor)) {
                throw invalid(
                        "The row with the id %d in %s is for the dataflow %s and the set %s, and %s has only: %s. Nothing was changed. Correct or delete that row.",
                        entry.id(),
                        table.stored.name(),
                        shown(entry.dataflow()),
                        shown(entry.dataflowSet()),
                        table.owner,
                        Dataflows.listed(flows));
            }
        }
    }

    private static String shown(@Nullable String name) {
        return name == null ? "NULL" : "'" + name + "'";
    }

    private LogEntry set(@Nullable String dataflow, @Nullable Object value, String origin) {
        return table.session.transaction(
                () -> {
                    log.lock();
                    Map<String, Object> row = LogTable.row(null, null, value, origin);
                    if (dataflow != null) {
                        List<Dataflow> declared = log.declaredDataflows();
                        row.putAll(
                                Dataflows.named(
                                        dataflow,
                                        declared.isEmpty() ? log.marks().dataflows() : declared,
                                        table.owner));
                    }
                    table.insert(row);
                    return log.entries(1).get(0);
                });
    }
}
