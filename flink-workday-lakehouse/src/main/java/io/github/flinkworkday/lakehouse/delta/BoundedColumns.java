package io.github.flinkworkday.lakehouse.delta;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns by whose bounds readers may skip files. If a file has bounds for some of them and not
 * for another, deltalake takes it to have no row that a filter on the other finds. So the table's
 * properties list just the columns that every file describes, which also leaves out a column that
 * is newer than a file.
 */
record BoundedColumns(Map<String, String> properties, StructType columns) {
    private static final String LIST = "delta.dataSkippingStatsColumns";

    /** The list as we last set it. One that differs is a person's, and stays. */
    private static final String OUR_LIST = "flink-workday.bounded-columns";

    /** Readers differ in how they take quoted names in the list. */
    private static final String PLAIN_NAME = "[A-Za-z_]\\w*";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** The columns that new files are to describe. */
    List<String> wanted() {
        if (isChosenByAPerson()) {
            return listed();
        }
        int most = TableConfig.DATA_SKIPPING_NUM_INDEXED_COLS.fromMetadata(properties);
        return columns.fields().stream()
                .filter(field -> DeltaTypes.takesBounds(field.getDataType()))
                .map(StructField::getName)
                .filter(name -> name.matches(PLAIN_NAME))
                .limit(most < 0 ? Long.MAX_VALUE : most)
                .toList();
    }

    /** The same, for a table whose files have these statistics. */
    BoundedColumns describedBy(List<String> statistics) throws JsonProcessingException {
        if (isChosenByAPerson()) {
            return this;
        }
        List<String> described = new ArrayList<>(wanted());
        for (String json : statistics) {
            JsonNode file = JSON.readTree(json);
            if (file.has("minValues") || file.has("maxValues")) {
                described.removeIf(column -> !describes(file, column));
            }
        }
        Map<String, String> changed = new HashMap<>(properties);
        for (String property : List.of(LIST, OUR_LIST)) {
            if (described.isEmpty()) {
                changed.remove(property);
            } else {
                changed.put(property, String.join(",", described));
            }
        }
        return new BoundedColumns(changed, columns);
    }

    /** Otherwise the file must go without any bounds. */
    boolean areAllIn(String statistics) throws JsonProcessingException {
        JsonNode file = JSON.readTree(statistics);
        return !listed().isEmpty() && listed().stream().allMatch(column -> describes(file, column));
    }

    private boolean isChosenByAPerson() {
        return properties.containsKey(LIST)
                && !properties.getOrDefault(LIST, "").equals(properties.get(OUR_LIST));
    }

    private List<String> listed() {
        return Stream.of(properties.getOrDefault(LIST, "").split(","))
                .map(name -> name.replace("`", "").strip())
                .filter(name -> !name.isEmpty())
                .toList();
    }

    private static boolean describes(JsonNode file, String column) {
        JsonNode nulls = file.path("nullCount").path(column);
        boolean hasBounds =
                file.path("minValues").hasNonNull(column)
                        && file.path("maxValues").hasNonNull(column);
        return nulls.isNumber() && (hasBounds || nulls.equals(file.path("numRecords")));
    }
}
