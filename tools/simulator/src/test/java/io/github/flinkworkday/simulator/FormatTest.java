package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xml.sax.SAXException;

import javax.xml.XMLConstants;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Random;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FormatTest extends TenantFixture {
    private final Report types =
            tenant.addReport(
                    Report.named("Types")
                            .columns(
                                    Column.text("Email_-_Work"),
                                    Column.richText("Note"),
                                    Column.decimal("Target__"),
                                    Column.bool("Held"),
                                    Column.date("Day"),
                                    Column.dateTime("At"),
                                    Column.money("Pay"),
                                    Column.instance("Org"),
                                    Column.multiInstance("Tags"),
                                    Column.group("Lines", Column.text("Account")))
                            .row(
                                    "a; \"\u6771\"",
                                    "<b>R&D</b>\n",
                                    "-12.50",
                                    false,
                                    "2025-07-01",
                                    "2025-01-15T17:30:00Z",
                                    Money.of("5", "EUR"),
                                    Instance.of("Ops", "w1").withId("Org_ID", "O"),
                                    List.of(Instance.of("X", "w2"), Instance.of("Y", "w3")),
                                    ReportRow.of("Account", "6100"))
                            .row(
                                    null,
                                    null,
                                    null,
                                    null,
                                    null,
                                    "2025-07-15T16:30:01.020Z",
                                    null,
                                    null,
                                    null,
                                    null)
                            .build());

    @Test
    void jsonHasOnlyStringsAndNoEmptyFields() {
        assertThat(get(types.url()).body())
                .isEqualTo(
                        """
                {"Report_Entry":[{"Email_-_Work":"a; \\"\u6771\\"","Note":"<b>R&D</b>\\n","Target__":"-12.50",\
                "Held":"0","Day":"2025-07-01","At":"2025-01-15T09:30:00.000-08:00","Pay":"5","Org":"Ops",\
                "Tags":"X; Y","Lines":[{"Account":"6100"}]},{"At":"2025-07-15T09:30:01.020-07:00"}]}""");
    }

    @Test
    void xmlAloneHasIdsCurrenciesAndOffsets() {
        assertThat(get(types.baseUrl()).body())
                .contains(
                        "<wd:Note>&lt;b&gt;R&amp;D&lt;/b&gt;&#xa;</wd:Note>",
                        "<wd:Day>2025-07-01-07:00</wd:Day>",
                        "<wd:Pay wd:Currency_Code=\"EUR\">5</wd:Pay>",
                        "<wd:Org wd:Descriptor=\"Ops\"><wd:ID wd:type=\"WID\">w1</wd:ID><wd:ID wd:type=\"Org_ID\">O</wd:ID></wd:Org>",
                        "</wd:Tags><wd:Tags wd:Descriptor=\"Y\">");
        assertThat(get(types.url(Format.SIMPLE_XML)).body())
                .contains(
                        "<wd:Day>2025-07-01</wd:Day>",
                        "<wd:Pay>5</wd:Pay><wd:Org>Ops</wd:Org><wd:Tags>X; Y</wd:Tags><wd:Lines><wd:Account>6100</wd:Account></wd:Lines>");
    }

    @Test
    void csvIsQuotedWhereNeeded() {
        assertThat(get(types.url(Format.CSV)).body())
                .isEqualTo(
                        "Email_-_Work,Note,Target__,Held,Day,At,Pay,Org,Tags\r\n"
                                + "\"a; \"\"\u6771\"\"\",\"<b>R&D</b>\n\",-12.50,0,2025-07-01,2025-01-15T09:30:00.000-08:00,5,Ops,\"X; Y\"\r\n"
                                + ",,,,,2025-07-15T09:30:01.020-07:00,,,\r\n");
    }

    @Test
    void eachXmlFormIsValidUnderItsOwnSchemaOnly() throws Exception {
        for (Report report :
                List.of(
                        types,
                        tenant.addReport(SampleReport.workers().rows(300).generated()),
                        tenant.addReport(SampleReport.payrollJournal().rows(50).editable()))) {
            validate(report, Format.XML, "?xsd");
            validate(report, Format.SIMPLE_XML, "?xsds");
            assertThatThrownBy(() -> validate(report, Format.XML, "?xsds"))
                    .isInstanceOf(SAXException.class);
        }
        validate(types.clear(), Format.XML, "?xsd");
    }

    @Test
    void schemaCanLackAColumnOrThePromptsOrBeOff() {
        journal.addColumn(Column.decimal("Extra").notInSchema())
                .retypeColumn("Extra", Column.Type.TEXT)
                .update("A", "Extra", "x");
        assertThat(get(journal.baseUrl() + "?xsd").body())
                .contains("\"Amount\"", "\"From\"")
                .doesNotContain("Extra");
        assertThat(entries(journal.url()).get(0)).containsEntry("Extra", "x");
        assertThat(get(journal.enable(Quirk.SCHEMA_WITHOUT_PROMPTS).baseUrl() + "?xsd").body())
                .contains("Report_ParametersType", "\"Amount\"")
                .doesNotContain("\"From\"");
        assertThat(get(journal.enable(Quirk.NO_SCHEMA).baseUrl() + "?xsd").statusCode())
                .isEqualTo(404);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "EMPTY_FIELDS_AS_EMPTY_TEXT|JSON|\"Note\":\"\"",
                        "EMPTY_FIELDS_AS_EMPTY_TEXT|XML|<wd:Note/>",
                        "EMPTY_FIELDS_AS_NULL|JSON|\"Note\":null",
                "OPTIONAL_MILLISECONDS|JSON|09:30:00-08:00",
                        "BARE_JSON_VALUES|JSON|:-12.50,\"Held\":false",
                        "DATES_WITH_OFFSET|JSON|2025-07-01-07:00",
                "LONE_GROUP_AS_OBJECT|JSON|\"Lines\":{", "CSV_BYTE_ORDER_MARK|CSV|\uFEFFEmail",
                        "CSV_LINE_FEEDS|CSV|'Tags\n'"
            })
    void quirkChangesTheWire(Quirk quirk, Format format, String expected) {
        assertThat(get(types.enable(quirk).url(format)).body()).contains(expected);
        assertThat(get(types.disable(quirk).url(format)).body()).doesNotContain(expected);
    }

    @Test
    void emptyReportsComeInBothForms() {
        assertThat(get(journal.clear().url()).body()).isEqualTo("{\"Report_Entry\":[]}");
        assertThat(get(journal.url(Format.CSV)).body()).isEqualTo("ID,Day,Amount\r\n");
        journal.enable(Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT, Quirk.CSV_EMPTY_WITHOUT_HEADER);
        assertThat(get(journal.url()).body()).isEqualTo("{}");
        assertThat(get(journal.url(Format.CSV)).body()).isEmpty();
    }

    @Test
    void shuffledKeysHoldTheirOrderUntilColumnsChange() {
        Map<String, Object> plain = entries(types.url()).get(0);
        Map<String, Object> shuffled = entries(types.enable(Quirk.SHUFFLED_KEYS).url()).get(0);
        List<String> order = List.copyOf(shuffled.keySet());
        assertThat(shuffled).isEqualTo(plain);
        assertThat(order)
                .isNotEqualTo(List.copyOf(plain.keySet()))
                .isEqualTo(List.copyOf(entries(types.url()).get(0).keySet()));
        assertThat(order)
                .isNotEqualTo(
                        List.copyOf(
                                entries(types.addColumn(Column.text("New")).url())
                                        .get(0)
                                        .keySet()));
    }

    @Test
    void momentsAreWrittenAsTheJdkWritesThem() {
        Random random = new Random(1);
        MomentFormat format = new MomentFormat(false);
        DateTimeFormatter reference = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXXXX");
        for (String start :
                List.of(
                        "2025-03-09T09:00:00Z",
                        "2025-11-02T08:00:00Z",
                        "1969-12-31T23:00:00Z",
                        "1850-01-01T00:00:00Z")) {
            Instant moment = Instant.parse(start);
            for (int step = 0; step < 500; step++) {
                moment = moment.plusMillis(random.nextInt(60_000) - 15_000);
                assertThat(format.format(moment))
                        .isEqualTo(reference.format(moment.atZone(TypedValues.PACIFIC)));
            }
        }
    }

    @Test
    void badValuesMustBeRaw() {
        assertThatThrownBy(() -> journal.update("A", "Amount", "n/a"))
                .hasMessageContaining("'n/a' does not fit column Amount");
        journal.update("A", "Amount", Raw.text("n/a"))
                .update("B", "Amount", Raw.json("1.10"))
                .update("C", "Day", Raw.text("soon"));
        assertThat(get(journal.url() + "&To=2025-03-09").body())
                .contains("\"Amount\":\"n/a\"", "\"Amount\":1.10}", "soon");
    }

    @Test
    void savedResponsesAreServedAsTheyAre(@TempDir Path folder) throws IOException {
        String url =
                tenant.addSavedReport(
                        "Saved", Files.writeString(folder.resolve("saved.CSV"), "\uFEFFa;b\n1"));
        String schema = url.replace("format=csv", "xsds");
        assertThat(get(url + "&From=x").body()).isEqualTo("\uFEFFa;b\n1");
        assertThat(get(schema).statusCode()).isEqualTo(404);
        tenant.addSavedSchema("Saved", Files.writeString(folder.resolve("saved.xsd"), "<schema/>"));
        assertThat(get(schema).body()).isEqualTo("<schema/>");
        assertThat(get(tenant.addSavedReport("Bytes", Format.JSON, "{".getBytes(UTF_8))).body())
                .isEqualTo("{");
    }

    private void validate(Report report, Format format, String schemaQuery) throws Exception {
        SchemaFactory.newInstance(XMLConstants.W3C_XML_SCHEMA_NS_URI)
                .newSchema(
                        new StreamSource(
                                new StringReader(get(report.baseUrl() + schemaQuery).body())))
                .newValidator()
                .validate(new StreamSource(new StringReader(get(report.url(format)).body())));
    }
}
