package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

/** Filters spare requests, and change no result. */
class PushDownITCase {
    private static final String PARTITIONED = "as_of DATE, firm STRING, ID STRING";

    @RegisterExtension final Journal journal = new Journal();

    @ParameterizedTest
    @ValueSource(strings = {"Posted", "Version"})
    void noFilterBringsBackASupersededVersion(String sequence) {
        journal.report.add(
                row("later", "03-02", 1).with("Version", 1),
                row("later", "03-09", 2).with("Version", 2),
                row("earlier", "03-09", 3).with("Version", 1),
                row("earlier", "03-02", 4).with("Version", 2),
                row("dated", null, 5).with("Version", 1),
                row("dated", "03-03", 6).with("Version", 2));
        journal.set("sequence-by", sequence);
        String columns = "Version INT, " + Journal.KEYED;
        String query =
                """
                SELECT 'before', ID, Amount FROM journal WHERE Posted < DATE '2026-03-05'
                UNION ALL SELECT 'after', ID, Amount FROM journal WHERE Posted > DATE '2026-03-05'
                UNION ALL SELECT 'undated', ID, Amount FROM journal WHERE Posted IS NULL OR Posted > DATE '2026-03-09'""";

        assertThat(journal.select(columns, query))
                .isEqualTo(
                        sequence.equals("Posted")
                                ? List.of("after earlier 3", "after later 2", "before dated 6")
                                : List.of("after later 2", "before dated 6", "before earlier 4"));
    }

    @Test
    void withAKeyALowerBoundStillSparesRequests() {
        journal.add("A", "03-02", 1).add("B", "03-08", 2).add("C", "03-10", 3);
        assertThat(
                        journal.select(
                                Journal.KEYED,
                                "SELECT ID FROM journal WHERE Posted BETWEEN DATE '2026-03-08' AND DATE '2026-03-09'"))
                .containsExactly("B");
        assertThat(journal.windows()).containsExactly("03-08..03-10");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Posted >= CURRENT_DATE - INTERVAL '5' DAY",
                "TIMESTAMPADD(DAY, -5, CURRENT_DATE) <= Posted",
                "Posted > CURRENT_DATE - INTERVAL '1' MONTH + INTERVAL '25' DAY",
                "Posted >= CAST(CURRENT_TIMESTAMP - INTERVAL '120' HOUR(3) AS DATE)"
            })
    void aConstantExpressionSparesRequests(String filter) {
        LocalDate today = LocalDate.now(ZoneId.systemDefault());
        DatedTableFactory.setToday(today);
        journal.report.add(
                row("old", null, 1).with("Posted", today.minusDays(9)),
                row("new", null, 2).with("Posted", today.minusDays(2)));
        journal.set("cursor.start", "date_sub(current_date(), 400)");

        assertThat(journal.select(Journal.KEYED, "SELECT ID FROM journal WHERE " + filter))
                .containsExactly("new");
        assertThat(journal.runs())
                .allSatisfy(run -> assertThat(run.date("From")).isAfter(today.minusDays(8)));
    }

    @Test
    void aFilterBeforeTheStartIsRefusedAndAHintAnswersIt() {
        journal.add("old", "02-10", 1).add("new", "03-02", 2);
        String query = "SELECT ID FROM journal %s WHERE Posted < DATE '2026-03-01'";

        assertThat(errorOf(() -> journal.select(Journal.KEYED, query.formatted(""))))
                .hasMessageContainingAll("before 2026-03-01", "'cursor.start'");
        assertThat(journal.runs()).isEmpty();
        assertThat(
                        journal.select(
                                Journal.KEYED,
                                query.formatted("/*+ OPTIONS('cursor.start' = '2026-02-01') */")))
                .containsExactly("old");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "as_of = DATE '2026-03-03' AND firm = 'X' | 1 | 03-03 X A",
                "as_of IN (DATE '2026-03-01', DATE '2026-03-09') AND firm <> 'X' | 2 | 03-01 Y B, 03-09 Y B",
                "as_of > DATE '2026-03-09' AND firm > 'X' OR as_of < DATE '2026-03-02' AND firm = 'X' | 2 | 03-01 X A, 03-10 Y B",
                "as_of = DATE '2026-03-10' AND (firm = 'X' OR ID = 'B') | 2 | 03-10 X A, 03-10 X C, 03-10 Y B",
                "firm = 'none' | 1 | \"\""
            })
    void aFilterOnPartitionColumnsReadsOnlyThosePartitions(
            String filter, int partitions, String rows) {
        partitionByDayAndFirm();

        assertThat(
                        String.join(
                                ", ",
                                journal.select(
                                        PARTITIONED, "SELECT * FROM journal WHERE " + filter)))
                .isEqualTo(rows);
        assertThat(journal.runs())
                .as("beside three that prove the prompts")
                .hasSize(partitions + 3);
    }

    @Test
    void anIgnoredPromptIsFoundThoughOnePartitionIsRead() {
        partitionByDayAndFirm();
        journal.set("partition.firm.prompt", "Unknown", "xsd.unlisted", "Unknown");

        assertThat(
                        errorOf(
                                () ->
                                        journal.select(
                                                PARTITIONED,
                                                "SELECT * FROM journal WHERE as_of = DATE '2026-03-03' AND firm = 'X'")))
                .hasMessageContaining("Unknown");
    }

    private void partitionByDayAndFirm() {
        journal.report.add(
                row("A", "03-01", 1).with("Company", "X"),
                row("B", "03-01", 2).with("Company", "Y"),
                row("C", "03-10", 3).with("Company", "X"));
        journal.asSnapshot()
                .set(
                        "partition.as_of.prompt",
                        "To",
                        "partition.as_of.from",
                        "2026-03-01",
                        "partition.as_of.every",
                        "day")
                .set("partition.firm.prompt", "Company", "partition.firm.values", "X;Y");
    }
}
