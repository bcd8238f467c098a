package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.Limits;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Hands over the ids of one response's instances as fields. In a list, they keep the positions of
 * their instances.
 */
final class IdFields {
    private final IdColumns columns;

    /** For each path that has been met, whether an id has it or a field of the report. */
    private final Map<String, Boolean> isId = new HashMap<>();

    // Of the list that is being read: its path, its instances so far, and the types that any had.
    private String listPath = "";
    private int position;
    private final Set<String> typesInList = new HashSet<>();

    IdFields(IdColumns columns) {
        this.columns = columns;
    }

    /** Called for each field of the report, before its ids. */
    void beginField(String path) {
        claim(path, false);
        if (!path.equals(listPath)) {
            endList();
            listPath = path;
        }
    }

    /** Called where a row ends. */
    void endList() {
        listPath = "";
        position = 0;
        typesInList.clear();
    }

    void send(Entries.Fields fields, String name, Map<String, String> ids) {
        for (String type : columns.types) {
            String id = ids.get(type);
            if ((id != null || typesInList.contains(type)) && columns.includes(listPath, type)) {
                claim(IdColumns.name(listPath, type), true);
                int earlierWithout = typesInList.add(type) ? position : 0;
                Entries.Value value = fields.field(IdColumns.name(name, type));
                // As an instance, since an empty one holds its place in a list and empty text does
                // not.
                for (int i = 0; value != null && i <= earlierWithout; i++) {
                    value.instance(i < earlierWithout || id == null ? "" : id, Map.of());
                }
            }
        }
        position++;
    }

    private void claim(String path, boolean forId) {
        Boolean earlier = isId.putIfAbsent(path, forId);
        if (earlier != null && earlier != forId) {
            throw Errors.data(
                            "The report has a field %s, which is also the name for an id of another field. Have its XML alias changed in Workday, or take that type out of 'columns.ids'.",
                            path)
                    .inColumn(path);
        }
        if (isId.size() > Limits.FIELDS) {
            throw Limits.exceeded();
        }
    }
}
