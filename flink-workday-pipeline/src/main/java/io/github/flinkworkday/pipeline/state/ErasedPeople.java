package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A schema's list of whom {@code erase} has removed, which outlasts its tables. A table that is
 * new, or was dropped, takes its {@link Erasures} from here.
 */
@Internal
public final class ErasedPeople {
    public static final String TABLE = "_workday_erased";

    private static final int FORMAT_VERSION = 1;
    private static final String FIELD = "field";
    private static final String HASHES = "hashes";
    private static final RowType COLUMNS =
            RowType.of(
                    new LogicalType[] {VarCharType.STRING_TYPE, VarCharType.STRING_TYPE},
                    new String[] {FIELD, HASHES});

    private ErasedPeople() {}

    /**
     * Adds to the list of each schema that these tables are in.
     *
     * @param hashes as {@link Erasures#encode} gives them
     */
    public static void add(List<PipelineTable> tables, String field, String hashes) {
        Row row = Row.withNames();
        row.setField(FIELD, field);
        row.setField(HASHES, hashes);
        Scope same = Scope.among(List.of(FIELD, HASHES), List.of(List.of(field, hashes)));
        try (Ledgers ledgers = new Ledgers(TABLE, COLUMNS, FORMAT_VERSION)) {
            ledgers.group(tables)
                    .keySet()
                    .forEach(ledger -> ledger.replace(List.of(same), List.of(row)));
        }
    }

    /** The hashes of each erasure in a table's schema, by the field in any letter case. */
    public static Map<String, List<String>> beside(PipelineTable table) {
        Map<String, List<String>> byField = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try (Ledgers ledgers = new Ledgers(TABLE, COLUMNS, FORMAT_VERSION)) {
            for (Row row : ledgers.beside(table).newest(List.of(FIELD, HASHES), FIELD)) {
                byField.computeIfAbsent(row.getFieldAs(FIELD), field -> new ArrayList<>())
                        .add(row.getFieldAs(HASHES));
            }
        }
        return byField;
    }
}
