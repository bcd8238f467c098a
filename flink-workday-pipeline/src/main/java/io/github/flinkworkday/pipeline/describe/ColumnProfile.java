package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.update.expression.Point;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What one response says about a column: whether it could be the key, or the cursor. */
final class ColumnProfile {
    /** Many columns are unique by chance, so only those that are named like a key are offered. */
    private static final Pattern KEY_NAME =
            Pattern.compile("(?i:(.*[_-])?(w?id|key|number|no))|.*[a-z](I[Dd]|Key)");

    private final String name;
    private final ZoneId zone;
    private final Set<String> values = new HashSet<>();
    private final NavigableMap<LocalDate, Long> rowsByDay = new TreeMap<>();
    private boolean unique;
    private boolean dated = true;
    private boolean timed;
    private long emptyRows;

    ColumnProfile(String name, ZoneId zone) {
        this.name = name;
        this.zone = zone;
        this.unique = KEY_NAME.matcher(name).matches();
    }

    void add(@Nullable String value) {
        if (unique && (value == null || !values.add(value))) {
            unique = false;
            values.clear();
        }
        if (value == null) {
            emptyRows++;
        } else if (dated) {
            addDate(value);
        }
    }

    private void addDate(String value) {
        try {
            Point point = Point.parse(value, zone);
            timed |= !point.isDate();
            rowsByDay.merge(point.toDate(zone), 1L, Long::sum);
        } catch (DateTimeException notADate) {
            dated = false;
            rowsByDay.clear();
        }
    }

    String name() {
        return name;
    }

    boolean couldBeKey() {
        return unique && values.size() > 1;
    }

    boolean hasTimes() {
        return dated && timed;
    }

    /** Empty unless every value is a date or a time. */
    NavigableMap<LocalDate, Long> rowsByDay() {
        return rowsByDay;
    }

    long emptyRows() {
        return emptyRows;
    }
}
