package io.github.flinkworkday.incremental.catalog;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** {@code CALL sys.explain_load(table_name)}. */
@Internal
public final class ExplainLoadProcedure implements Procedure {
    static final String NAME = "explain_load";

    private final IncrementalCatalog catalog;

    ExplainLoadProcedure(IncrementalCatalog catalog) {
        this.catalog = catalog;
    }

    @ProcedureHint(
            arguments = @ArgumentHint(name = "table_name", type = @DataTypeHint("STRING")),
            output = @DataTypeHint("ROW<source STRING, way STRING, detail STRING>"))
    public Row[] call(ProcedureContext context, @Nullable String table) {
        if (table == null) {
            throw invalid("sys.explain_load needs the name of a table.");
        }
        return IncrementalLoads.of(catalog, context).explain(table).stream()
                .map(line -> Row.of(line.source, line.way, line.detail))
                .toArray(Row[]::new);
    }
}
