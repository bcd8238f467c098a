package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.cell.JavaValues;
import io.github.flinkworkday.connector.source.reader.RowEmitter;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.upsert.OutputRows;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

import java.util.List;

/** Makes the user's records, by way of a {@link Row} of ordinary Java values. */
final class RecordMaker<T> implements RowEmitter<T> {
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final OutputRows rows;
    private final MapFunction<Row, T> mapper;

    RecordMaker(ReportTable table, MapFunction<Row, T> mapper) {
        this.type = table.layout.type;
        this.rows = new OutputRows(table, type.getFieldNames(), List.of(), RowKind.INSERT);
        this.mapper = mapper;
    }

    @Override
    public void emit(ReportRow row, SourceOutput<T> output) throws Exception {
        if (row.kind() == ReportRow.Kind.ROW) {
            output.collect(make(row));
        }
    }

    Change<T> makeChange(ReportRow row) throws Exception {
        return new Change<>(make(row), row.kind() == ReportRow.Kind.DELETED);
    }

    private T make(ReportRow row) throws Exception {
        return mapper.map(JavaValues.row((GenericRowData) rows.convert(row), type));
    }
}
