package io.github.flinkworkday.cli.jdbc;

import org.apache.flink.connector.jdbc.core.database.dialect.AbstractDialect;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialectConverter;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/** DuckDB's SQL, for Flink's JDBC connector. */
final class DuckDbJdbcDialect extends AbstractDialect {
    private static final long serialVersionUID = 1L;

    @Override
    public String dialectName() {
        return "DuckDB";
    }

    @Override
    public Optional<String> defaultDriverName() {
        return Optional.of("org.duckdb.DuckDBDriver");
    }

    @Override
    public JdbcDialectConverter getRowConverter(RowType rowType) {
        return new DuckDbJdbcConverter(rowType);
    }

    @Override
    public String getLimitClause(long limit) {
        return "LIMIT " + limit;
    }

    /** The connector passes {@code schema.table} through here too. */
    @Override
    public String quoteIdentifier(String identifier) {
        return '"' + identifier.replace("\"", "\"\"").replace(".", "\".\"") + '"';
    }

    @Override
    public Optional<String> getUpsertStatement(String table, String[] columns, String[] key) {
        String changes =
                Arrays.stream(columns)
                        .filter(column -> !Arrays.asList(key).contains(column))
                        .map(this::quoteIdentifier)
                        .map(column -> column + " = EXCLUDED." + column)
                        .collect(joining(", "));
        return Optional.of(
                getInsertIntoStatement(table, columns)
                        + Arrays.stream(key)
                                .map(this::quoteIdentifier)
                                .collect(joining(", ", " ON CONFLICT (", ")"))
                        + (changes.isEmpty() ? " DO NOTHING" : " DO UPDATE SET " + changes));
    }

    @Override
    public Optional<Range> timestampPrecisionRange() {
        return Optional.of(Range.of(0, 6));
    }

    @Override
    public Optional<Range> decimalPrecisionRange() {
        return Optional.of(Range.of(1, 38));
    }

    @Override
    public Set<LogicalTypeRoot> supportedTypes() {
        return EnumSet.of(
                LogicalTypeRoot.CHAR,
                LogicalTypeRoot.VARCHAR,
                LogicalTypeRoot.BOOLEAN,
                LogicalTypeRoot.VARBINARY,
                LogicalTypeRoot.DECIMAL,
                LogicalTypeRoot.TINYINT,
                LogicalTypeRoot.SMALLINT,
                LogicalTypeRoot.INTEGER,
                LogicalTypeRoot.BIGINT,
                LogicalTypeRoot.FLOAT,
                LogicalTypeRoot.DOUBLE,
                LogicalTypeRoot.DATE,
                LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
