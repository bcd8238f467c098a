package io.github.flinkworkday.incremental.catalog;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

/** {@code CALL sys.run_all([full_refresh] [, selection])}. */
@Internal
public final class RunAllProcedure implements Procedure {
    static final String NAME = "run_all";

    private final IncrementalCatalog catalog;

    RunAllProcedure(IncrementalCatalog catalog) {
        this.catalog = catalog;
    }

    @ProcedureHint(
            arguments = {
                @ArgumentHint(
                        name = "full_refresh",
                        type = @DataTypeHint("BOOLEAN"),
                        isOptional = true),
                @ArgumentHint(name = "selection", type = @DataTypeHint("STRING"), isOptional = true)
            },
            output = @DataTypeHint(ResultRows.TYPE))
    public Row[] call(
            ProcedureContext context, @Nullable Boolean fullRefresh, @Nullable String selection) {
        return ResultRows.of(
                IncrementalLoads.of(catalog, context)
                        .runAll(selection, Boolean.TRUE.equals(fullRefresh)));
    }
}
