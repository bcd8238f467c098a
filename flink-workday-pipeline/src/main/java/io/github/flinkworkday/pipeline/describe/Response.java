package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.pipeline.error.Wording;

import org.apache.flink.table.data.RowData;

import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one run of a report says about its columns outside groups, which are read as text. */
final class Response {
    private final List<ColumnProfile> columns;
    private final List<Integer> keyPositions;
    private final Set<List<String>> keys = new HashSet<>();
    private long rows;

    Response(List<String> names, List<String> key, ZoneId zone) {
        this.columns = names.stream().map(name -> new ColumnProfile(name, zone)).toList();
        this.keyPositions = key.stream().map(names::indexOf).toList();
    }

    void add(RowData row) {
        rows++;
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).add(row.isNullAt(i) ? null : row.getString(i).toString());
        }
        keys.add(
                keyPositions.stream()
                        .map(at -> row.isNullAt(at) ? "" : row.getString(at).toString())
                        .toList());
    }

    List<ColumnProfile> columns() {
        return columns;
    }

    ColumnProfile column(String name) {
        return columns.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    }

    long rows() {
        return rows;
    }

    boolean repeatsAKey() {
        return !keyPositions.isEmpty() && keys.size() < rows;
    }

    String describeKeys() {
        return Wording.count(keys.size(), "value") + " in " + Wording.count(rows, "row");
    }
}
