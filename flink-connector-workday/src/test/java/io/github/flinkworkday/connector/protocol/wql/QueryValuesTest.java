package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.spec.DataSources;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Reading;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Report;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class QueryValuesTest {
    private static final String INSTANCE = "ROW<`descriptor` STRING, ids MAP<STRING, STRING>>";

    @RegisterExtension
    final Journal journal = new Journal().asQuery("SELECT a FROM s").asSnapshot();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "STRING | '00417' | 00417",
                "DECIMAL(38, 18) | '0.8' | 0.8",
                "DECIMAL(38, 18) | 12345678901234567890.123456789 | 12345678901234567890.123456789",
                "BOOLEAN | false | false",
                "DATE | '2021-03-08' | 2021-03-08",
                "TIMESTAMP_LTZ(3) | '2021-03-08T01:02:03.5-08:00' | 2021-03-08T09:02:03.500Z",
                "TIMESTAMP_LTZ(3) | '2021-03-08T01:02:03Z' | 2021-03-08T01:02:03Z",
                "TIMESTAMP(3) | '2021-03-08T01:02:03' | 2021-03-08T01:02:03",
                "STRING | {'descriptor':'Leeds','id':'5b','href':'h'} | Leeds",
                INSTANCE + " | {'id':'5b','descriptor':'Leeds'} | +I[Leeds, {WID=5b}]",
                "ARRAY<STRING> | [{'descriptor':'a; b','id':'1'},{'descriptor':'c','id':'2'}] | [a; b, c]",
                "DECIMAL(38, 18) | {'currency':'GBP','value':0.10000000000000001} | 0.10000000000000001",
                "DECIMAL(38, 18) | {'value':'412.5','currency':'GBP'} | 412.5",
                "DATE | '' | null",
                "TIMESTAMP_LTZ(3) | '' | null",
                "STRING | null | null",
                "STRING | {} | null",
                "ARRAY<STRING> | [{'id':'1','descriptor':'a'},{'descriptor':'','id':'2'}] | [a, null]",
                "ARRAY<STRING> | [] | null"
            })
    void readsEachFormOfValue(String type, String json, String expected) {
        assertThat(read("a " + type, "{'a':" + json + "}")).containsExactly(expected);
    }

    @Test
    void anAmountsCurrencyIsAColumnOfItsOwn() {
        assertThat(read("a_Currency_Code STRING", "{'a':{'currency':'GBP','value':1}}"))
                .containsExactly("GBP");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'b':'1'}", "[{'b':'1'}]", "[{'id':'5b','descriptor':'x','b':'1'}]"})
    void relatedFieldsAreAGroupInEachOfTheirForms(String json) {
        journal.set("wql.query", "SELECT a{b} FROM s");
        assertThat(read("a ARRAY<ROW<b INT>>", "{'a':" + json + "}")).containsExactly("[+I[1]]");
    }

    @Test
    void aRelatedListOfTheGreatestLengthMayHaveBeenCut() {
        journal.set("wql.query", "SELECT a{b} FROM s");
        assertThat(read("a ARRAY<ROW<b INT>>", "{'a':[{}" + ",{}".repeat(498) + "]}")).hasSize(1);
        assertThat(
                        Cluster.errorOf(
                                () ->
                                        read(
                                                "a ARRAY<ROW<b INT>>",
                                                "{'a':[{}" + ",{}".repeat(499) + "]}")))
                .hasMessageContaining("500 values");
    }

    @Test
    void refusesWhatItWouldHaveToGuess() {
        assertThat(Cluster.errorOf(() -> read("a TIMESTAMP_LTZ(3)", "{'a':'2021-03-08T01:02:03'}")))
                .hasMessageContaining("without a zone");
        assertThat(Cluster.errorOf(() -> read("a STRING", "{'a':{'latitude':1}}")))
                .hasMessageContaining("neither text");
        assertThat(Cluster.errorOf(() -> read("a STRING", "{'a':[['x']]}")))
                .hasMessageContaining("neither text");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'total':1}",
                "{'total':2,'data':[{}]}",
                "{'total':0,'data':[{}]}",
                "{'data':[]}",
                "{'total':1,'data':[{}]",
                "{'total':1,'data':[1]}",
                "[]"
            })
    void aPageThatIsNotWholeGivesNoTable(String body) {
        answer(body);
        assertThat(
                        Cluster.errorOf(
                                () -> Reading.of(journal.set("http.max-retries", "0"), "a STRING")))
                .hasMessageContaining("Cannot read");
    }

    @Test
    void discoveryTypesAQuerysColumns() {
        journal.tenant
                .wql()
                .serve(
                        Report.named("staff")
                                .columns(
                                        Column.text("name"),
                                        Column.bool("active"),
                                        Column.money("pay"),
                                        Column.instance("site"),
                                        Column.multiInstance("emails"),
                                        Column.group(
                                                "lines",
                                                Column.date("due"),
                                                Column.decimal("share")))
                                .key("name")
                                .build());
        journal.set(
                "wql.query",
                "SELECT name AS who, active, pay, site, emails, lines{due, share} FROM staff");
        Specification source = new Specification(journal.options).withFields();
        String lead = "who STRING, active BOOLEAN, pay DECIMAL(38, 18), pay_Currency_Code STRING, ";
        String lines = ", lines ARRAY<ROW<due DATE, share DECIMAL(38, 18)>>";
        assertThat(source.fields(Specification.NUMBER))
                .contains(
                        Tables.columns(
                                lead
                                        + "site "
                                        + INSTANCE
                                        + ", emails ARRAY<"
                                        + INSTANCE
                                        + ">"
                                        + lines));
        assertThat(source.withIds(List.of("WID", "Employee_ID")).fields(Specification.NUMBER))
                .contains(
                        Tables.columns(
                                lead
                                        + "site STRING, site_WID STRING, emails ARRAY<STRING>, emails_WID ARRAY<STRING>"
                                        + lines));
    }

    @Test
    void ofManyFieldsOnlyTheQuerysAreAskedForByTheirExactAlias() {
        Report.Builder wide = Report.named("wide").columns(Column.date("f1"));
        IntStream.range(2, 400).forEach(i -> wide.columns(Column.bool("f" + i)));
        journal.tenant.wql().serve(wide.build());
        journal.set("wql.query", "SELECT f1, f399 FROM wide");
        assertThat(new Specification(journal.options).withFields().fields(Specification.NUMBER))
                .contains(Tables.columns("f1 DATE, f399 BOOLEAN"));
        assertThat(journal.tenant.requests())
                .filteredOn(
                        request ->
                                request.path().endsWith("/fields")
                                        && request.parameter("alias") == null)
                .hasSize(1);
        DataSources sources = new DataSources(journal.options);
        assertThat(sources.fields(sources.find("WIDE").orElseThrow())).hasSize(399);
    }

    private List<String> read(String columns, String row) {
        answer("{'total':1,'data':[" + row + "]}");
        return Reading.of(journal, columns);
    }

    private void answer(String body) {
        journal.tenant
                .faults()
                .clear()
                .always(Fault.status(200).body("application/json", body.replace('\'', '"')));
    }
}
