package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableName;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;

import static io.github.flinkworkday.incremental.warehouse.Sql.quote;

/** Finds out whether a table could be loaded, by doing so in a transaction that is taken back. */
@Internal
public final class RightsCheck {
    private RightsCheck() {}

    /** Throws what a load would for want of rights, for a view, or for a name that is too long. */
    public static void run(Warehouse warehouse, TableName name) {
        try (Session session = warehouse.connect()) {
            Tables tables = session.tables();
            TableLoad.checkTarget(session, name);
            session.rehearse(
                    () -> {
                        tables.prepare(name.schema());
                        ScratchTable probe =
                                ScratchTable.create(
                                        session, name.schema(), RowType.of(new IntType()));
                        tables.save(probe.name(), TableRecord.EMPTY);
                        for (TableName table : List.of(name, name.log())) {
                            tables.find(table).ifPresent(found -> touch(session, found));
                        }
                    });
        }
    }

    private static void touch(Session session, StoredTable table) {
        String name = session.sql(table.name());
        String column = quote(table.columns().get(table.columns().size() - 1).name());
        session.execute(
                "INSERT INTO "
                        + name
                        + " ("
                        + column
                        + ") SELECT "
                        + column
                        + " FROM "
                        + name
                        + " WHERE FALSE");
        session.execute("UPDATE " + name + " SET " + column + " = " + column + " WHERE FALSE");
        session.execute("DELETE FROM " + name + " WHERE FALSE");
    }
}
