package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.mirror.StoredBookmark;
import io.github.flinkworkday.lakehouse.format.Stamp;

import com.fasterxml.jackson.databind.ObjectMapper;

import javax.annotation.Nullable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * All that a warehouse keeps beside a table's rows, as a lake table carries it: JSON in gzip in
 * Base64, after its format version and a colon.
 *
 * @param commits the ids of our last commits, oldest first
 * @param record the entries of the table's record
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
    static final Notes NONE =
            new Notes(List.of(), Map.of(), null, List.of(), null, null, List.of());

    private static final int FORMAT_VERSION = 2;
    private static final int MOST_COMMITS = 32;

    private static final ObjectMapper JSON = new ObjectMapper();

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

    StoredBookmark bookmark() {
        return new StoredBookmark(record, markType, log);
    }

    /** Those of the commit that follows this one. */
    Notes next(String id, StoredBookmark bookmark, RowWitness left, List<String> sortedBy) {
        List<String> ids = new ArrayList<>(last(commits, MOST_COMMITS - 1));
        ids.add(id);
        return new Notes(
                ids,
                bookmark.record(),
                bookmark.markType,
                bookmark.log,
                left.newestRow(),
                left.mostRows(),
                sortedBy);
    }

    RowWitness witness() {
        return new RowWitness(newestRow, mostRows);
    }

    Stamp stamp() throws IOException {
        Notes brief =
                new Notes(
                        last(commits, 1),
                        record,
                        markType,
                        bookmark().markEntries(),
                        newestRow,
                        mostRows,
                        order);
        return new Stamp(brief.commits.get(0), packed(), brief.packed(), bookmark().lastMark());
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
