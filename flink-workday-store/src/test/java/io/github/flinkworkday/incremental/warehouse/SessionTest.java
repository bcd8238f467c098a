package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.testing.OnEachWarehouse;

import org.apache.flink.core.io.GenericInputSplit;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.concurrent.atomic.AtomicLong;

import static org.assertj.core.api.Assertions.assertThat;

class SessionTest extends OnEachWarehouse {
    /** With one thread DuckDB's driver hides the failure, and with more its cause. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aQueryThatFailsAfterManyRowsIsNeverTakenForWhole(int threads) {
        if (!db.isPostgres()) {
            db.execute("SET threads = " + threads);
        }
        int rows = db.isPostgres() ? 10_000 : 300_000;
        db.execute(
                "CREATE TABLE stored AS SELECT CASE WHEN n = %d THEN 'poison' ELSE '1' END AS v FROM generate_series(1, %d) AS g (n);"
                                .formatted(rows, rows)
                        + "CREATE VIEW src AS SELECT CAST(v AS bigint) AS v FROM %s.stored"
                                .formatted(schema));

        try (Session session = db.warehouse().connect()) {
            StoredTable view = session.tables().require(TableName.of(schema, "src"));
            String query = "SELECT v FROM " + session.sql(view.name());
            AtomicLong sum = new AtomicLong();
            assertRefused(
                    Kind.FAILED,
                    () -> session.stream(query, row -> sum.addAndGet(Long.parseLong(row.get(0)))),
                    "poison");
            assertRefused(Kind.FAILED, () -> session.query(query, row -> true), "poison");

            QueryInputFormat scan =
                    new QueryInputFormat(db.warehouse(), view.columns(), session.sql(view.name()));
            assertRefused(
                    Kind.FAILED,
                    () -> {
                        scan.open(new GenericInputSplit(0, 1));
                        while (!scan.reachedEnd()) {
                            scan.nextRecord(null);
                        }
                    },
                    "poison");
            scan.close();

            db.execute("DELETE FROM stored WHERE v = 'poison'");
            sum.set(0);
            session.stream(query, row -> sum.addAndGet(Long.parseLong(row.get(0))));
            assertThat(sum).hasValue(rows - 1);
        }
    }

    @Test
    void namesThatDifferInTheCaseOfAnAccentedLetterAreTwoTables() {
        db.execute(
                "CREATE TABLE \"É\" (a int PRIMARY KEY); CREATE TABLE \"é\" (b int PRIMARY KEY)");

        try (Session session = db.warehouse().connect()) {
            StoredTable table = session.tables().require(TableName.of(schema, "é"));
            assertThat(table.columns()).extracting(Column::name).containsExactly("b");
            assertThat(table.key()).containsExactly("b");
        }
    }

    @Test
    void aTableMadeElsewhereShowsItsSizes() {
        db.execute(
                "CREATE TABLE t (a smallint, b numeric(7, 2), c varchar(5), d timestamp(3), e time, f uuid, g int[])");

        try (Session session = db.warehouse().connect()) {
            assertThat(session.tables().require(TableName.of(schema, "t")).columns())
                    .map(column -> column.type().asSummaryString())
                    .containsExactly(
                            "SMALLINT",
                            "DECIMAL(7, 2)",
                            db.isPostgres() ? "VARCHAR(5)" : "STRING",
                            "TIMESTAMP(3)",
                            "TIME(3)",
                            "STRING",
                            "ARRAY<INT>");
        }
    }
}
