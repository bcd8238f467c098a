package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class RecipesITCase extends SqlTestBase {
    private static final List<String> ALL = List.of("1|10.00", "2|20.00", "3|30.00");

    @BeforeEach
    void createSource() {
        db.execute(
                "CREATE TABLE orders (id bigint, amount decimal(18, 2), changed timestamp);"
                        + "INSERT INTO orders VALUES (1, 10, '2026-03-01'), (2, 20, '2026-03-02'), (3, 30, '2026-03-03')");
    }

    private List<String> follow(String recipe) {
        return sql(Docs.example("docs/incremental-recipes.md", recipe));
    }

    private List<String> contents(String kind) {
        return db.rows("SELECT id, amount FROM " + kind + "_orders ORDER BY id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "fact"})
    void aCutOffIsKeptUntilTheTableIsFilledAgain(String kind) {
        follow("tables");
        follow("cut-off-" + kind);
        assertThat(contents(kind)).containsExactly("3|30.00");

        follow("refill-" + kind);
        assertThat(contents(kind)).isEqualTo(ALL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "fact"})
    void aFullTableIsSwitchedOnAndLaterRepaired(String kind) {
        String table = kind + "_orders";
        db.execute(
                "CREATE TABLE "
                        + table
                        + " (id bigint"
                        + (kind.equals("stage") ? " PRIMARY KEY" : "")
                        + ", amount decimal(18, 2)); INSERT INTO "
                        + table
                        + " VALUES (1, 10), (2, 20)");

        assertThat(follow("switch-on-" + kind)).singleElement().asString().contains("|1|1|0|0|0|");
        assertThat(contents(kind)).isEqualTo(ALL);
        assertThat(
                        db.rows(
                                "SELECT count(*) FROM "
                                        + table
                                        + " GROUP BY _loaded_at ORDER BY _loaded_at"))
                .containsExactly("2", "1");

        db.execute(
                "UPDATE "
                        + table
                        + " SET amount = 0 WHERE id = 2; DELETE FROM "
                        + table
                        + " WHERE id = 3");
        follow("repair-" + kind);
        assertThat(contents(kind)).isEqualTo(ALL);
    }
}
