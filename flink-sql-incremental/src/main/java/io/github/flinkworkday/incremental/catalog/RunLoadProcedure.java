package io.github.flinkworkday.incremental.catalog;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** {@code CALL sys.run_load(table_name [, full_refresh])}. */
@Internal
public final class RunLoadProcedure implements Procedure {
    static final String NAME = "run_load";

    private final IncrementalCatalog catalog;

    RunLoadProcedure(IncrementalCatalog catalog) {
        this.catalog = catalog;
    }

    @ProcedureHint(
            arguments = {
                @ArgumentHint(name = "table_name", type = @DataTypeHint("STRING")),
                @ArgumentHint(
                        name = "full_refresh",
                        type = @DataTypeHint("BOOLEAN"),
                        isOptional = true)
            },
            output = @DataTypeHint(ResultRows.TYPE))
    public Row[] call(
            ProcedureContext context, @Nullable String table, @Nullable Boolean fullRefresh) {
        if (table == null) {
            throw invalid("sys.run_load needs the name of a table.");
        }
        IncrementalLoads loads = IncrementalLoads.of(catalog, context);
        return ResultRows.of(
                List.of(
                        Boolean.TRUE.equals(fullRefresh)
                                ? loads.fullRefresh(table)
                                : loads.run(table)));
    }
}
