package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.mirror.MirroredTable;
import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;

/** The columns by which a row of a mirror says where it is stored. They are NULL in a new row. */
final class RowOrigin {
    static final String FILE = TableName.OWN_PREFIX + "file";
    static final String POSITION = TableName.OWN_PREFIX + "position";

    /** A row's {@code _loaded_at} as it is stored. Every change of a row changes the original. */
    static final String STORED_AT = TableName.OWN_PREFIX + "stored_at";

    static final List<RowType.RowField> COLUMNS =
            List.of(
                    new RowType.RowField(FILE, new IntType()),
                    new RowType.RowField(POSITION, new BigIntType()),
                    new RowType.RowField(STORED_AT, Bookkeeping.TYPE));

    private RowOrigin() {}

    static boolean hasColumn(String name) {
        return List.of(FILE, POSITION, STORED_AT).contains(name);
    }

    /** The columns that the lake table has, or is to have. */
    static List<Column> otherColumns(MirroredTable table) {
        return table.columns().stream().filter(column -> !hasColumn(column.name())).toList();
    }
}
