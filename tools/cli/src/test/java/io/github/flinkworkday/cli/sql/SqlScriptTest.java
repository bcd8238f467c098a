package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.sql.SqlScript.SqlStatement;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class SqlScriptTest {
    @Test
    void splitsOnlyAtSemicolonsThatEndAStatement() {
        assertThat(
                        SqlScript.split(
                                "s",
                                """
                -- it's; a comment
                SELECT 'a;''--b', `c;d` /* ; */ FROM t /*+ HINT('x'=';') */;;
                  SET dir=file:///tmp/x; EXECUTE STATEMENT SET BEGIN
                INSERT INTO a SELECT CASE WHEN x THEN 1 END;
                end;
                SELECT '?' -- no semicolon"""))
                .containsExactly(
                        new SqlStatement(
                                "SELECT 'a;''--b', `c;d`         FROM t /*+ HINT('x'=';') */",
                                2,
                                1),
                        new SqlStatement("SET dir=file:///tmp/x", 3, 3),
                        new SqlStatement(
                                "EXECUTE STATEMENT SET BEGIN\nINSERT INTO a SELECT CASE WHEN x THEN 1 END;\nend",
                                3,
                                26),
                        new SqlStatement("SELECT '?'", 6, 1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            SELECT 'a;                                 | This quote (') is never closed.
            /* SELECT 1;                               | This comment is never closed.
            EXECUTE STATEMENT SET BEGIN INSERT INTO a; | This statement set has no END.
            """)
    void refusesWhatIsLeftOpenBeforeAnythingRuns(String text, String message) {
        assertThatThrownBy(() -> SqlScript.split("s", "SELECT 1;\n" + text))
                .hasMessage("s, line 2: " + message);
    }
}
