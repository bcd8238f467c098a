package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Shape;

import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.function.ThrowingConsumer;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

import static java.util.Objects.requireNonNull;

/**
 * The stored keys by the week of their cursor value, so that a sweep visits its range and not all
 * state. One entry lists a key group's keys of one week. Edits gather on the heap, and are written
 * when they are many, before a checkpoint and before a search.
 */
final class CursorIndex {
    static final byte VERSION = 1;

    private static final long UNDATED = Long.MIN_VALUE;
    private static final int MOST_EDITS = 50_000;

    private final KeyGroups groups;
    private final MapState<Long, byte[]> weeks;
    private final long valuesInWeek;

    /** By key group and week, whether each edited key has come or gone. */
    private final Map<Integer, Map<Long, Map<String, Boolean>>> edits = new HashMap<>();

    private int editCount;

    CursorIndex(KeyGroups groups, MapState<Long, byte[]> weeks, Shape shape) {
        this.groups = groups;
        this.weeks = weeks;
        this.valuesInWeek = shape.hasTimestampCursor() ? Duration.ofDays(7).toMillis() : 7;
    }

    /** Follows the current key from one winner to the next. Null stands for none. */
    void move(@Nullable ReportRow from, @Nullable ReportRow to) throws Exception {
        if (from != null && to != null && weekOf(from.cursor()) == weekOf(to.cursor())) {
            return;
        }
        String key = groups.currentKey();
        if (from != null) {
            editsAt(key, from).merge(key, false, CursorIndex::undone);
        }
        if (to != null) {
            editsAt(key, to).merge(key, true, CursorIndex::undone);
        }
        if (++editCount >= MOST_EDITS) {
            write();
        }
    }

    /** Visits the keys without a cursor value, and those in the weeks that the ranges touch. */
    void forEachNear(List<Range> ranges, ThrowingConsumer<String, Exception> action)
            throws Exception {
        write();
        for (int group : groups.all()) {
            for (long week : groups.read(group, () -> weeksOf(ranges))) {
                for (String key : groups.read(group, () -> keysIn(week))) {
                    action.accept(key);
                }
            }
        }
    }

    void write() throws Exception {
        for (int group : edits.keySet()) {
            groups.write(group, () -> apply(requireNonNull(edits.get(group))));
        }
        edits.clear();
        editCount = 0;
    }

    void clear() throws Exception {
        for (int group : groups.all()) {
            groups.write(group, weeks::clear);
        }
    }

    private Map<String, Boolean> editsAt(String key, ReportRow row) {
        return edits.computeIfAbsent(groups.of(key), group -> new HashMap<>())
                .computeIfAbsent(weekOf(row.cursor()), week -> new HashMap<>());
    }

    /** Listing a group's weeks reads all its entries, so only a range without an end does that. */
    private Set<Long> weeksOf(List<Range> ranges) throws Exception {
        Set<Long> touched = new TreeSet<>(Set.of(UNDATED));
        for (Range values : ranges) {
            Range wanted = new Range(weekOf(values.first), weekOf(values.last));
            if (values.first == Range.ALL.first || values.last == Range.ALL.last) {
                CollectionUtil.iterableToList(weeks.keys()).stream()
                        .filter(wanted::contains)
                        .forEach(touched::add);
            } else {
                LongStream.rangeClosed(wanted.first, wanted.last).forEach(touched::add);
            }
        }
        return touched;
    }

    /** A key's next edit in one week takes back the last. */
    @Nullable
    private static Boolean undone(Boolean last, Boolean next) {
        return last.equals(next) ? next : null;
    }

    private void apply(Map<Long, Map<String, Boolean>> byWeek) throws Exception {
        for (Map.Entry<Long, Map<String, Boolean>> week : byWeek.entrySet()) {
            Map<String, Boolean> edited = week.getValue();
            DataOutputSerializer out = new DataOutputSerializer(32 * edited.size() + 32);
            if (edited.containsValue(false)) {
                for (String key : keysIn(week.getKey())) {
                    if (!edited.containsKey(key)) {
                        StringValue.writeString(key, out);
                    }
                }
            } else {
                // A first load only adds keys, and must not pay for decoding those that are there.
                out.write(Objects.requireNonNullElse(weeks.get(week.getKey()), new byte[0]));
            }
            for (Map.Entry<String, Boolean> edit : edited.entrySet()) {
                if (edit.getValue()) {
                    StringValue.writeString(edit.getKey(), out);
                }
            }
            if (out.length() == 0) {
                weeks.remove(week.getKey());
            } else {
                weeks.put(week.getKey(), out.getCopyOfBuffer());
            }
        }
    }

    private List<String> keysIn(long week) throws Exception {
        List<String> keys = new ArrayList<>();
        byte[] bytes = weeks.get(week);
        if (bytes != null) {
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            while (in.available() > 0) {
                keys.add(StringValue.readString(in));
            }
        }
        return keys;
    }

    private long weekOf(long cursor) {
        return cursor == Range.NO_VALUE ? UNDATED : Math.floorDiv(cursor, valuesInWeek);
    }
}
