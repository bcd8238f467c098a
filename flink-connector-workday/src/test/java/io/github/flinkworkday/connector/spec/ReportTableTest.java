package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ReportTableTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            url                          |                              | The option 'url' is missing
            url                          | tenant.example/report        | not a web address
            url                          | http://tenant.example/r      | http.allow-insecure
            url                          | http://127.0.0.1.example/r   | http.allow-insecure
            url                          | https://isu:CANARY@t.example | Move them to 'username' and 'password'
            url                          | https://t.example/r?A=x#1    | %23
            url                          | https://t.example/r?format=rss | format=json, xml, simplexml or csv in 'url'
            url                          | https://t.example/r?A={now()} | 'A' has a mistake at position 2
            pasword                      | CANARY                       | Did you mean 'password'?
            Company                      | Acme                         | 'prompt.<alias>'
            password                     | CANARY                       | 'password' needs 'username' too
            username                     | ` `                          | 'username' needs 'password' too
            oauth.client-id              | id                           | Choose one way to sign in
            oauth.refresh-token          | CANARY                       | needs 'oauth.client-id' too
            cursor.column                | posted                       | Did you mean 'Posted'?
            cursor.column                | Amount                       | Declare it DATE or TIMESTAMP_LTZ(3)
            cursor.start-prompt          |                              | 'cursor.column' needs 'cursor.start-prompt' too
            cursor.end-prompt            | From                         | which another option sets too
            prompt.To                    | 2026-01-01                   | which another option sets too
            prompt.format                | csv                          | 'format' is no prompt
            cursor.start                 | current_offset()             | start, current_offset(), is NULL until there is a mark
            cursor.end                   | today()                      | 'cursor.end' has a mistake at position 1
            cursor.end                   | ` `                          | 'cursor.end' is empty
            cursor.initial-offset        | 03/01/2026                   | a date (YYYY-MM-DD)
            cursor.lookback              | 3                            | duration with its unit
            cursor.prompts               | open                         | one of [inclusive, exclusive]
            cursor.prompt-type           | date-time                    | needs a TIMESTAMP_LTZ cursor
            sequence-by                  | Posted; Tags                 | columns with a single value
            scan.poll-interval           | 0 s                          | a positive duration
            scan.window-size             | 1 month                      | 'auto', or a positive duration
            scan.parallelism             | 0                            | at least 1
            deletes.sweep-interval       | 1 d                          | needs 'scan.poll-interval' too
            deletes.sweep-range          | all                          | needs 'scan.poll-interval' too
            deletes.max-share            | 50                           | a number from 0 to 1
            split.prompt                 | Company                      | needs 'split.values' too
            hash-columns                 | Memo                         | needs 'hash-secret' too
            time-zone                    | Pacific                      | a zone such as
            http.max-concurrent-requests | many                         | a whole number
            http.allow-insecure          | yes                          | true or false
            http.request-timeout         | 30 d                         | at most 7 days
            http.proxy                   | u:CANARY@proxy.example:80    | 'http.proxy' must be HOST:PORT
            """)
    void eachWrongOptionGetsOneClearMessage(String key, String value, String message) {
        assertThatThrownBy(() -> Tables.journal(key, value))
                .isInstanceOf(WorkdayException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("CANARY")
                .hasNoCause();
    }

    @Test
    void optionsAreCheckedAgainstTheColumns() {
        RowType columns = Tables.columns(Journal.COLUMNS);

        assertThatThrownBy(
                        () ->
                                new ReportTable(
                                        Tables.options("scan.poll-interval", "1 min"),
                                        columns,
                                        List.of()))
                .hasMessageContaining("needs a primary key");
        assertThatThrownBy(() -> Tables.journal("hash-secret", "s", "hash-columns", "Amount"))
                .hasMessageContaining("declare it STRING");
        assertThatThrownBy(
                        () ->
                                Tables.journal(
                                        "hash-secret",
                                        "s",
                                        "hash-columns",
                                        "Memo",
                                        "sequence-by",
                                        "Memo"))
                .hasMessageContaining("hashes have no order");
        assertThatThrownBy(
                        () ->
                                Tables.journal("hash-secret", "s", "hash-columns", "Memo")
                                        .layout
                                        .reading(List.of(), true))
                .hasMessageContaining("'raw' would show");
        assertThatThrownBy(
                        () ->
                                new ReportTable(
                                        Tables.options(),
                                        Tables.columns("Posted DATE, Photo BYTES"),
                                        List.of()))
                .hasMessageContainingAll("Photo", "BYTES");
        assertThatThrownBy(
                        () ->
                                new ReportTable(
                                        Map.of("url", Tables.URL + "?format=csv"),
                                        Tables.columns("G ARRAY<ROW<a INT>>"),
                                        List.of()))
                .hasMessageContaining("CSV does not carry");
    }

    @Test
    void chosenRolesTakeThePlaceOfTheOptionsAndMayHoldAnyName() {
        ReportTable table =
                new Specification(Tables.options("hash-secret", "s", "sequence-by", "Other"))
                        .table(
                                Tables.columns("ID STRING, `Day, paid` DATE, `a;b` STRING"),
                                List.of("ID"),
                                "Day, paid",
                                List.of(),
                                List.of("a;b"));

        assertThat(table.stateIdentity())
                .isEqualTo(
                        "key (ID STRING), sequence (Day, paid DATE), cursor (Day, paid DATE), hashing [a;b]");
    }

    @Test
    void theIdentityFollowsWhatDecidesTheRows() {
        String identity = Tables.journal().reportIdentity();

        assertThat(
                        Tables.journal(
                                        "url",
                                        Tables.URL + "?format=xml&From=2020-01-01",
                                        "cursor.lookback",
                                        "1 d",
                                        "cursor.start",
                                        "2020-01-01",
                                        "username",
                                        "u",
                                        "password",
                                        "p")
                                .reportIdentity())
                .isEqualTo(identity);
        assertThat(
                        Stream.of(
                                        Tables.journal("url", Tables.URL + "2"),
                                        Tables.journal("url", Tables.URL + "?Company=A"),
                                        Tables.journal("url", Tables.URL + "?Company=B&Company=A"),
                                        Tables.journal("prompt.Company", "B"),
                                        Tables.journal("cursor.end-prompt", "Until"))
                                .map(ReportTable::reportIdentity))
                .doesNotContain(identity)
                .doesNotHaveDuplicates();
        assertThat(Tables.journal("url", Tables.URL + "?apikey=hunter2").reportIdentity())
                .contains("apikey")
                .doesNotContain("hunter2");
    }

    @Test
    void aUrlWithPlusForSpaceKeepsTheIdentityThatIsStored() {
        assertThat(
                        Tables.journal(
                                        "url",
                                        Tables.URL + "?Day={+current_date()+-+INTERVAL+1+DAY+}")
                                .reportIdentity())
                .isEqualTo(
                        "tenant.example/ccx/service/customreport2/acme/isu/Journal {Day={ current_date() - INTERVAL 1 DAY }} through the prompts From and To");
    }

    @ParameterizedTest
    @CsvSource({
        "https://t.example/ccx/service/customreport2/acme/isu/R?format=json, https://t.example/acme",
        "https://T.example:443/ccx/service/systemreport2/acme/R, https://t.example/acme",
        "https://t.example:8443/gateway/ccx/service/systemreport2/other/R, https://t.example:8443/other",
        "https://t.example/ccx/service/customreport2/isu/R, https://t.example"
    })
    void aTenantIsItsOriginAndItsName(String url, String tenant) {
        assertThat(new Specification(Tables.options("url", url)).tenant()).isEqualTo(tenant);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
    password            | ${vault:hr/CANARY}                 | 'password' looks like a reference
    password            | ${CANARY}                          | 'password' looks like a reference
    hash-secret         | ${ENV:CANARY}                      | 'hash-secret' looks like a reference
    oauth.refresh-token | ${env:}                            | 'oauth.refresh-token' looks like a reference
    username            | ${env:CANARY}@acme                 | 'username' looks like a reference
    url                 | https://t.example/${env:CANARY}/R  | The report's URL looks like a reference
    split.values        | A;${file:CANARY}                   | 'split.values' holds a reference
    prompt.Company      | ${env:CANARY}                      | The prompt 'Company' holds a reference
    http.proxy          | ${env:CANARY}                      | 'http.proxy' holds a reference
    http.trust-store    | ${file:CANARY}                     | 'http.trust-store' holds a reference
    """)
    void aReferenceIsNeverTakenForText(String key, String value, String message) {
        WorkdayException error = Cluster.errorOf(() -> Tables.journal(key, value));

        assertThat(error).hasMessageStartingWith(message).hasMessageNotContaining("CANARY");
        assertThat(error.getKind()).isEqualTo(WorkdayException.Kind.SETTINGS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"prompt.Company", "split.values", "password", "hash-secret", "url"})
    void anOptionWithHalfACharacterIsRefused(String key) {
        assertThatThrownBy(() -> Tables.journal(key, "CANARY\ud83d"))
                .hasMessageContaining("has half a character")
                .hasMessageNotContaining("CANARY");
    }

    @Test
    void anExpressionInTheUrlBesideBytesThatAreNotUtf8IsRefused() {
        assertThatThrownBy(
                        () -> Tables.journal("url", Tables.URL + "?Note=caf%E9+{current_date()}"))
                .hasMessageContaining("not valid UTF-8");
        assertThat(Tables.journal("url", Tables.URL + "?Note=caf%E9").shape.prompts.templates)
                .isEmpty();
    }
}
