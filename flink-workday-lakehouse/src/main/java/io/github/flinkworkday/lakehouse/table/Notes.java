package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.lakehouse.format.Stamp;

import com.fasterxml.jackson.databind.ObjectMapper;

import javax.annotation.Nullable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * All that a warehouse keeps beside a table's rows, as a lake table carries it: JSON in gzip in
 * Base64, after its format version and a colon.
 *
 * @param commits the ids of our last commits, oldest first
 * @param record the entries of the table's {@code TableRecord}
 * @param markType null for a table without a log
 * @param log the newest rows of its increment log, oldest first, as text
 * @param newestRow the greatest {@code _loaded_at} that the commit is known to have left
 * @param mostRows how many rows have a {@code _loaded_at}, if rows were removed after the newest
 *     was written. Since format version 2.
 * @param order the columns by which files are sorted
 */
record Notes(
        List<String> commits,
        Map<String, String> record,
        @Nullable String markType,
        List<Map<String, String>> log,
        @Nullable String newestRow,
        @Nullable Long mostRows,
        List<String> order) {
    static final Notes NONE = of(Map.of(), null, List.of());

    private static final int FORMAT_VERSION = 2;
    private static final int MOST_COMMITS = 32;
    private static final String ORIGIN = "origin";
    private static final Set<String> SET_BY_A_PERSON =
            Set.of("start", "rewind", "reset", "override");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Of no commit yet. */
    static Notes of(
            Map<String, String> record, @Nullable String markType, List<Map<String, String>> log) {
        return new Notes(List.of(), record, markType, log, null, null, List.of());
    }

    static Notes unpack(TableName table, @Nullable String packed) {
        if (packed == null) {
            return NONE;
        }
        String[] parts = packed.split(":", 2);
        try {
            if (Integer.parseInt(parts[0]) > FORMAT_VERSION) {
                throw invalid(
                        "%s was written in format version %s, and this release reads up to version %d. Upgrade it.",
                        table, parts[0], FORMAT_VERSION);
            }
            return JSON.readValue(
                    new GZIPInputStream(
                            new ByteArrayInputStream(
                                    Base64.getDecoder().decode(parts[parts.length - 1]))),
                    Notes.class);
        } catch (IOException | IllegalArgumentException e) {
            throw invalid(
                    "The property %s of %s is damaged. Restore it from an earlier version, or remove it and make a full refresh.",
                    Stamp.NOTES, table);
        }
    }

    /** Whether no one has loaded the table or moved its mark between the two. */
    boolean hasBookmarkOf(Notes other) {
        return record.equals(other.record) && log.equals(other.log);
    }

    /** Whether the loads since the earlier notes have left all as it was but the log. */
    boolean onlyRepeat(Notes earlier) {
        return timeless(record).equals(timeless(earlier.record))
                && Objects.equals(markType, earlier.markType)
                && loadedMarks().isPresent()
                && loadedMarks().equals(earlier.loadedMarks());
    }

    private static Map<String, String> timeless(Map<String, String> record) {
        return new TableRecord(record).withCommitTime(Instant.EPOCH).entries();
    }

    /** By dataflow. Empty if a person has set one, since the next load must replace that entry. */
    private Optional<Map<List<String>, String>> loadedMarks() {
        Map<List<String>, String> values = new HashMap<>();
        for (Map.Entry<List<String>, Map<String, String>> mark : marks().entrySet()) {
            if (SET_BY_A_PERSON.contains(mark.getValue().getOrDefault(ORIGIN, "override"))) {
                return Optional.empty();
            }
            values.put(mark.getKey(), mark.getValue().get(IncrementLog.VALUE));
        }
        return Optional.of(values);
    }

    /** These notes as those of a commit that follows others. */
    Notes following(Notes before, String id, RowWitness left, List<String> sortedBy) {
        List<String> ids = new ArrayList<>(last(before.commits, MOST_COMMITS - 1));
        ids.add(id);
        return new Notes(ids, record, markType, log, left.newestRow(), left.mostRows(), sortedBy);
    }

    RowWitness witness() {
        return new RowWitness(newestRow, mostRows);
    }

    /** The newest entry of each dataflow, which sets its mark. */
    private Map<List<String>, Map<String, String>> marks() {
        Map<List<String>, Map<String, String>> marks = new LinkedHashMap<>();
        for (Map<String, String> entry : log) {
            List<String> dataflow =
                    Arrays.asList(
                            entry.get(IncrementLog.DATAFLOW), entry.get(IncrementLog.DATAFLOW_SET));
            marks.remove(dataflow);
            marks.put(dataflow, entry);
        }
        return marks;
    }

    Stamp stamp() throws IOException {
        Notes brief =
                new Notes(
                        last(commits, 1),
                        record,
                        markType,
                        List.copyOf(marks().values()),
                        newestRow,
                        mostRows,
                        order);
        return new Stamp(
                brief.commits.get(0),
                packed(),
                brief.packed(),
                log.isEmpty() ? "" : log.get(log.size() - 1).getOrDefault(IncrementLog.VALUE, ""));
    }

    private String packed() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        JSON.writeValue(new GZIPOutputStream(bytes), this);
        return FORMAT_VERSION + ":" + Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static <T> List<T> last(List<T> all, int count) {
        return all.subList(Math.max(0, all.size() - count), all.size());
    }
}
