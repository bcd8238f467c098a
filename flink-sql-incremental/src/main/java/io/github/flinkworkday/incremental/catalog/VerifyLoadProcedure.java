package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.load.LoadComparison;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** {@code CALL sys.verify_load(table_name)}. */
@Internal
public final class VerifyLoadProcedure implements Procedure {
    static final String NAME = "verify_load";

    private final IncrementalCatalog catalog;

    VerifyLoadProcedure(IncrementalCatalog catalog) {
        this.catalog = catalog;
    }

    @ProcedureHint(
            arguments = @ArgumentHint(name = "table_name", type = @DataTypeHint("STRING")),
            output =
                    @DataTypeHint(
                            "ROW<table_name STRING, missing BIGINT, extra BIGINT, different BIGINT>"))
    public Row[] call(ProcedureContext context, @Nullable String table) {
        if (table == null) {
            throw invalid("sys.verify_load needs the name of a table.");
        }
        LoadComparison found = IncrementalLoads.of(catalog, context).verify(table);
        return new Row[] {Row.of(found.table(), found.missing(), found.extra(), found.different())};
    }
}
