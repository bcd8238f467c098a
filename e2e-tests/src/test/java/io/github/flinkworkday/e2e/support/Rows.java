package io.github.flinkworkday.e2e.support;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import static org.assertj.core.api.Assertions.fail;

/** Tables as sorted lines, so that any two can be compared. */
public final class Rows {
    private Rows() {}

    public static List<String> lines(List<List<Object>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Rows::text).collect(Collectors.joining(" ")))
                .sorted()
                .toList();
    }

    public static List<String> query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(result.getObject(i));
                }
                rows.add(row);
            }
            return lines(rows);
        }
    }

    /** Fails with the differences alone, since the tables are long. */
    public static void assertEqual(List<String> table, List<String> report) {
        if (!table.equals(report)) {
            fail(
                    "The table has %d rows and the report %d. Missing: %s. Extra: %s.",
                    table.size(), report.size(), onlyIn(report, table), onlyIn(table, report));
        }
    }

    private static List<String> onlyIn(List<String> rows, List<String> others) {
        Set<String> known = new HashSet<>(others);
        return rows.stream().filter(row -> !known.contains(row)).limit(5).toList();
    }

    private static String text(Object value) {
        return value instanceof BigDecimal number
                ? number.stripTrailingZeros().toPlainString()
                : String.valueOf(value);
    }
}
