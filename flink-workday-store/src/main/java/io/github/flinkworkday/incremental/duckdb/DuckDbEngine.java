package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.warehouse.Engine;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;

import java.sql.SQLException;
import java.util.Properties;

/** DuckDB. This class needs no driver until it connects. */
@Internal
public enum DuckDbEngine implements Engine {
    FILE,
    /**
     * A database in this process's memory, which spills to disk. All such share one memory limit.
     */
    TEMPORARY;

    @Override
    public Session connect(Warehouse warehouse, String url, Properties signIn) throws SQLException {
        return DuckDbDialect.connect(warehouse, url.substring(WarehouseAddress.DUCKDB.length()));
    }

    @Override
    public boolean isEmbedded() {
        return true;
    }

    @Override
    public String defaultSchema() {
        return "main";
    }

    /** DuckDB ignores the case of ASCII letters only. */
    @Override
    public String fold(String name) {
        char[] letters = name.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            letters[i] = letters[i] < 128 ? Character.toLowerCase(letters[i]) : letters[i];
        }
        return new String(letters);
    }

    @Override
    public boolean takesColumnName(String name) {
        return !fold(name).equals("rowid");
    }

    @Override
    public String driver() {
        return "org.duckdb:duckdb_jdbc";
    }
}
