package io.github.flinkworkday.cli.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets a load's table declare only its primary key. Flink refuses a key without columns before any
 * catalog sees it, so the key becomes the option {@code load.key}.
 */
final class KeyOnlyTables {
    private static final Pattern STATEMENT =
            Pattern.compile(
                    """
        (?isx)
        CREATE \\s+ TABLE \\s (?:`[^`]*+`|[^`(])++
        (?<columns> \\( \\s* (?:CONSTRAINT \\s+ \\S+ \\s+)? PRIMARY \\s+ KEY \\s*
          \\( (?<key> (?:`[^`]*+`|[^`)])++ ) \\) \\s* NOT \\s+ ENFORCED \\s* \\) )
        \\s* (?:COMMENT \\s* (?:'[^']*+')++ \\s*)?
        WITH \\s* \\( (?<options> (?:'[^']*+'|[\\s=,])++ ) \\)""");

    private KeyOnlyTables() {}

    /** Any other statement stays as it is, and in this one all lines and columns do. */
    static String rewrite(String sql) {
        Matcher table = STATEMENT.matcher(sql);
        if (!table.matches() || !table.group("options").contains("'load.kind'")) {
            return sql;
        }
        return "%s%s%s, 'load.key' = '%s')"
                .formatted(
                        sql.substring(0, table.start("columns")),
                                table.group("columns").replaceAll("[^\\n]", " "),
                        sql.substring(table.end("columns"), table.end("options")),
                                table.group("key").replace("'", "''"));
    }
}
