package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Serials;
import io.github.flinkworkday.incremental.warehouse.Session;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/** Numbers rows by a sequence for each table. */
final class DuckDbSerials implements Serials {
    /** A sequence cannot be set, only drawn from. */
    private static final long MAX_SERIAL_GAP = 100_000_000;

    @Override
    public String serialColumn(Session session, TableName table, String column) {
        session.execute("CREATE OR REPLACE SEQUENCE " + session.sql(sequence(table)));
        return quote(column) + " BIGINT NOT NULL DEFAULT " + nextValue(table);
    }

    @Override
    public long nextSerial(Session session, TableName table, String column) {
        long top = session.number("SELECT max(" + quote(column) + ") FROM " + session.sql(table));
        long next = session.number("SELECT " + nextValue(table));
        if (top - next > MAX_SERIAL_GAP) {
            throw invalid(
                    "%s has a row with the id %d, too far ahead for the next rows to follow. Delete it, and insert it again without an id.",
                    table, top);
        }
        return next > top
                ? next
                : session.number(
                        String.format(
                                "SELECT max(%s) FROM range(%s)", nextValue(table), top - next + 1));
    }

    @Override
    public void dropWithSerial(Session session, TableName table) {
        session.execute("DROP TABLE IF EXISTS " + session.sql(table));
        session.execute("DROP SEQUENCE IF EXISTS " + session.sql(sequence(table)));
    }

    /** Without the database, which is named after the file: a copy must work under any name. */
    private String nextValue(TableName table) {
        return "nextval(" + literal(sequence(table).name()) + ")";
    }

    /** In schema main under a plain name, since nextval does not read every quoted one. */
    private TableName sequence(TableName table) {
        byte[] identity =
                DuckDbEngine.FILE
                        .fold(quote(table.schema()) + quote(table.name()))
                        .getBytes(StandardCharsets.UTF_8);
        return TableName.of(
                "main",
                TableName.OWN_PREFIX
                        + "ids_"
                        + UUID.nameUUIDFromBytes(identity).toString().replace("-", ""));
    }
}
