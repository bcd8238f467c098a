package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import java.util.Map;

/**
 * What a commit stores beside the rows.
 *
 * @param briefNotes the notes without their older log entries
 * @param mark for people to read
 */
@Internal
public record Stamp(String id, String notes, String briefNotes, String mark) {
    public static final String ID = "flink-workday.commit";
    public static final String NOTES = "flink-workday.notes";
    public static final String MARK = "flink-workday.mark";

    public Map<String, String> properties() {
        return Map.of(ID, id, NOTES, notes, MARK, mark.isEmpty() ? "none" : mark);
    }
}
