package io.github.flinkworkday.connector.error;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/** An interface that words remedies itself gets a problem that is free of SQL's words. */
class RemedyTest {
    private static final String COLUMNS =
            Journal.COLUMNS + ", Memo STRING, Lines ARRAY<ROW<Share INT>>";

    @RegisterExtension final Journal journal = new Journal().add("A", "03-02", 1);

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
    COPY_URL                  |        | url=tenant
    CHECK_URL                 |        | url=@?Day={now()}
    CHECK_REPORT_NAME         |        | url=@_Renamed
    CHOOSE_FORMAT             |        | url=@?format=rss
    CHOOSE_FORMAT             |        | prompt.format=csv
    USE_JSON_OR_LEAVE_OUT     | Lines  | url=@?format=csv
    PROVIDE_SECRET            |        | url=${env:NO_SUCH_VARIABLE}
    PROVIDE_SECRET            |        | password=${file:no-such-file}
    PROVIDE_TRUST_STORE       |        | http.trust-store=no-such-file
    CHECK_CURSOR_PROMPTS      | Posted | cursor.start-prompt=Since cursor.start=2026-03-05
    ADD_END_PROMPT            |        | cursor.end-prompt scan.window-size=7d
    GIVE_FIRST_VALUE          |        | cursor.start
    RETYPE_CURSOR             | Amount | cursor.column=Amount
    CHOOSE_SINGLE_VALUE       | Lines  | sequence-by=Lines
    UNHASH_OR_CHANGE_SEQUENCE | Memo   | sequence-by=Memo hash-columns=Memo hash-secret=s
    """)
    void ofAWrongOption(Remedy remedy, String column, String options) {
        for (String option : options.replace("@", journal.report.baseUrl()).split(" ")) {
            String[] parts = option.split("=", 2);
            journal.set(parts[0], parts.length == 2 ? parts[1] : null);
        }

        assertStopsWith(remedy, column);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
    TRY_LATER           |             | 503 | busy
    CUT_REQUESTS        |             | 406 | too large
    ASK_FOR_SENT_FORMAT |             | 200 | <Report_Data/>
    CHOOSE_COMPLETE_KEY | ID          | 200 | {"Report_Entry":[{"Amount":"1"}]}
    EXTEND_KEY          |             | 200 | {"Report_Entry":[{"ID":"A"},{"ID":"A","Amount":"1"}]}
    CHANGE_TYPE         | Lines.Share | 200 | {"Report_Entry":[{"ID":"A","Lines":[{"Share":"x"}]}]}
    """)
    void ofAWrongAnswer(Remedy remedy, String column, int status, String body) {
        journal.tenant.faults().always(Fault.status(status, body));

        assertStopsWith(remedy, column);
    }

    @Test
    void aJobsFailureKeepsItsRemedy() {
        journal.report.update("A", "Amount", "1.005");

        WorkdayException error = Cluster.errorOf(journal::selectAll);

        assertThat(error.getRemedy()).isEqualTo(Remedy.CHANGE_TYPE);
        assertThat(error.getColumn()).isEqualTo("Amount");
    }

    private void assertStopsWith(Remedy remedy, String column) {
        WorkdayException error = Cluster.errorOf(() -> journal.inspect(COLUMNS));

        assertThat(error.getRemedy()).isEqualTo(remedy);
        assertThat(error.getColumn()).isEqualTo(column);
        assertThat(error).hasMessage(error.getProblem() + " " + remedy.sentence());
        assertThat(error.getProblem())
                .doesNotContainPattern(
                        "'(url|sequence-by|cursor\\.(column|start|end|\\w+-prompt))'|TaskManager|primary key|without state");
    }
}
