package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.BadDocumentException.Flaw;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Decoding;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ReportFormatTest {
    private static final String XML =
            """
            <?xml version='1.0' encoding='UTF-8'?>
            <wd:Report_Data xmlns:wd="urn:com.workday.report/Journal">
             <wd:Report_Entry>
              <wd:Posted>2025-01-15-08:00</wd:Posted>
              <wd:Tags wd:Descriptor="Audit; Tax"><wd:ID wd:type="WID">a1</wd:ID><wd:ID wd:type="Tag_ID">AUD</wd:ID></wd:Tags>
              <wd:Memo>R&amp;D<!-- note --><![CDATA[ <b>]]></wd:Memo>
              <wd:Tags wd:Descriptor="Travel"/>
              <wd:Pay wd:Currency_Code="EUR">12.5</wd:Pay>
              <wd:Lines><wd:ID>7</wd:ID><wd:Unit wd:Descriptor="Ops"><wd:ID wd:type="WID">b2</wd:ID></wd:Unit></wd:Lines>
             </wd:Report_Entry>
            </wd:Report_Data>""";

    @Test
    void xmlAloneCarriesIdsAndTrueLists() throws IOException {
        String columns =
                "Posted DATE, Memo STRING, Pay DOUBLE, Pay_Currency_Code STRING, Lines ARRAY<ROW<ID INT, Unit STRING>>, Tags ";

        assertThat(text(ReportFormat.XML, columns + "ARRAY<STRING>", XML))
                .containsExactly("2025-01-15 R&D <b> 12.5 EUR [+I[7, Ops]] [Audit; Tax, Travel]");
        assertThat(text(ReportFormat.XML, "Tags STRING", XML))
                .containsExactly("Audit; Tax; Travel");
        Row[] tags =
                (Row[])
                        Decoding.of("Tags ARRAY<ROW<`descriptor` STRING, ids MAP<STRING, STRING>>>")
                                .as(ReportFormat.XML)
                                .read(XML)
                                .get(0)
                                .getField(0);
        assertThat(tags)
                .extracting(tag -> tag.getField(1))
                .containsExactly(Map.of("WID", "a1", "Tag_ID", "AUD"), null);
    }

    @ParameterizedTest
    @EnumSource(value = Format.class, names = "JSON", mode = EnumSource.Mode.EXCLUDE)
    void aColumnHasTheSameValueInEveryFormat(Format format) throws IOException {
        try (Tenant tenant = Tenant.start()) {
            Report workers = tenant.addReport(SampleReport.workers().rows(200).editable());
            ReportFormat ours = ReportFormat.named(format.name().replace("_", ""));
            RowType columns =
                    columnsOf(tenant, workers.url(format == Format.CSV ? format : Format.JSON));

            List<Row> fromJson = new Decoding(columns).read(response(workers, Format.JSON));

            assertThat(columns.getFieldCount()).isGreaterThan(50);
            assertThat(new Decoding(columns).as(ours).read(response(workers, format)))
                    .hasSize(200)
                    .isEqualTo(fromJson);
        }
    }

    @Test
    void theSchemaTypesEachFormatAsItArrives() throws IOException {
        try (Tenant tenant = Tenant.start()) {
            Report report =
                    tenant.addReport(
                            Report.named("R")
                                    .key("ID")
                                    .columns(
                                            io.github.flinkworkday.simulator.Column.text("ID"),
                                            io.github.flinkworkday.simulator.Column.multiInstance(
                                                    "Tags"),
                                            io.github.flinkworkday.simulator.Column.money("Pay"),
                                            io.github.flinkworkday.simulator.Column.group(
                                                    "G",
                                                    io.github.flinkworkday.simulator.Column
                                                            .dateTime("Seen"),
                                                    io.github.flinkworkday.simulator.Column.bool(
                                                            "Ok")))
                                    .build());
            String group = ", G ARRAY<ROW<Seen TIMESTAMP_LTZ(3), Ok BOOLEAN>>";

            assertThat(columnsOf(tenant, report.url()))
                    .isEqualTo(
                            Tables.columns("ID STRING, Tags STRING, Pay DECIMAL(38, 18)" + group));
            assertThat(
                            columnsOf(
                                    tenant,
                                    report.url(Format.XML)
                                            + (report.url(Format.XML).contains("format")
                                                    ? ""
                                                    : "?format=xml")))
                    .isEqualTo(
                            Tables.columns(
                                    "ID STRING, Tags ARRAY<ROW<`descriptor` STRING, ids MAP<STRING, STRING>>>, Pay DECIMAL(38, 18), Pay_Currency_Code STRING"
                                            + group));
        }
    }

    @Test
    void csvIsReadAsPeopleSaveIt() throws IOException {
        assertThat(
                        text(
                                ReportFormat.CSV,
                                "B STRING, A INT, C DATE",
                                "\uFEFFA,Other,B\r\n1,x,\"say \"\"hi\"\",\nok\"\r\n\r\n,y,last"))
                .containsExactly("say \"hi\",\nok 1 null", "last null null");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            JSON | {"Report_Entry":[]}
            JSON | \uFEFF {}
            XML  | <wd:Report_Data xmlns:wd="urn:x"/>
            CSV  | A,B
            """)
    void anEmptyReportHasNoRows(ReportFormat format, String body) throws IOException {
        assertThat(text(format, "A STRING", body)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            JSON | {"error":"busy"}                                            | FOREIGN   | not a report in JSON
            JSON | []                                                          | FOREIGN   | not a report in JSON
            JSON | {"Report_Entry":null}                                       | FOREIGN   | not a report in JSON
            JSON | {"Report_Entry":[{"A":"1"}                                  | CUT       | breaks off
            JSON | {"Report_Entry":[~{"A":"1"},500: Oops]}                     | MALFORMED | line 2
            JSON | {"Report_Entry":[]}{"Report_Entry":[{"A":"1"}]}             | MALFORMED | line 1
            XML  | <Fault/>                                                    | FOREIGN   | not a report in XML
            XML  | <Report_Data>~<Report_Entry>~<A>R & D</A></Report_Entry></Report_Data> | MALFORMED | line 3
            XML  | <Report_Data>~<Fault/></Report_Data>                        | MALFORMED | line 2
            CSV  | {"error":"busy"}                                            | FOREIGN   | not a report in CSV
            CSV  | X,Y~1,2~                                                    | FOREIGN   | declared columns
            CSV  | A,B~1,2~3                                                   | CUT       | breaks off
            CSV  | A,B~1,"tw                                                   | CUT       | breaks off
            CSV  | A,B~1,2,3~4,5~                                              | MALFORMED | line 2
            """)
    void refusesWhatIsNotAWholeReport(ReportFormat format, String body, Flaw flaw, String message) {
        assertThatThrownBy(() -> text(format, "A STRING", body.replace('~', '\n')))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        BadDocumentException.class, e -> assertThat(e.flaw).isEqualTo(flaw));
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"JSON", "XML"})
    void noCutOfAResponsePassesForWhole(Format format) throws IOException {
        String whole =
                new String(
                                response(SampleReport.payrollJournal().rows(2).editable(), format)
                                        .readAllBytes(),
                                UTF_8)
                        .strip();
        Decoding decoding =
                Decoding.of("Journal_ID STRING, Amount DECIMAL(18, 2)")
                        .key("Journal_ID")
                        .as(ReportFormat.named(format.name()));

        assertThat(decoding.read(whole)).hasSize(2);
        for (int length = 0; length < whole.length(); length++) {
            String cut = whole.substring(0, length);
            assertThatThrownBy(() -> decoding.read(cut), cut)
                    .isInstanceOfSatisfying(
                            BadDocumentException.class,
                            e -> assertThat(e.flaw).isNotEqualTo(Flaw.MALFORMED));
        }
    }

    @Test
    void aDtdIsRefusedAndItsEntitiesAreNotRead(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("private"), "CANARY");
        String body =
                "<!DOCTYPE r [<!ENTITY e SYSTEM '"
                        + file.toUri()
                        + "'>]><Report_Data><Report_Entry><A>&e;</A></Report_Entry></Report_Data>";

        assertThatThrownBy(() -> text(ReportFormat.XML, "A STRING", body))
                .hasMessageContaining("DTD")
                .hasMessageNotContaining("CANARY");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            JSON | {"Report_Entry":[{"A":"                 | x
            JSON | {"Report_Entry":[{"                     | x
            JSON | {"Report_Entry":[{"B":                  | [
            JSON | {"Report_Entry":[{"A":[                 | "0123456789abcdef0123456789abcdef",
            JSON | {"Report_Entry":[{                      | "f#":"1",
            XML  | <Report_Data><Report_Entry><A>          | x
            XML  | <Report_Data><Report_Entry><A b="       | x
            XML  | <Report_Data><Report_Entry><            | x
            XML  | <Report_Data><Report_Entry><!--         | x
            XML  | <Report_Data><Report_Entry>             | <B>
            XML  | <Report_Data><Report_Entry>             | <f#/>
            CSV  | A~                                      | x
            CSV  | A                                       | ,f#
            """)
    void endlessInputIsRefusedAtALimit(ReportFormat format, String start, String unit) {
        AtomicLong served = new AtomicLong();
        Enumeration<InputStream> parts =
                new Enumeration<>() {
                    private int number;

                    @Override
                    public boolean hasMoreElements() {
                        return served.get() < 64 << 20;
                    }

                    @Override
                    public InputStream nextElement() {
                        String part =
                                number++ == 0
                                        ? start.replace('~', '\n')
                                        : unit.contains("#")
                                                ? unit.replace("#", "" + number)
                                                : unit.repeat(1000);
                        served.addAndGet(part.length());
                        return new ByteArrayInputStream(part.getBytes(UTF_8));
                    }
                };

        assertThatThrownBy(
                        () ->
                                Decoding.of("A STRING")
                                        .as(format)
                                        .read(new SequenceInputStream(parts)))
                .isInstanceOf(WorkdayException.class)
                .hasMessageContaining("limit");
        assertThat(parts.hasMoreElements()).isTrue();
    }

    private static List<String> text(ReportFormat format, String columns, String body)
            throws IOException {
        return Decoding.of(columns).as(format).read(body).stream().map(Journal::text).toList();
    }

    private static InputStream response(Report report, Format format) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        report.writeTo(body, format);
        return new ByteArrayInputStream(body.toByteArray());
    }

    private static RowType columnsOf(Tenant tenant, String url) {
        Map<String, String> options =
                Map.of(
                        "url",
                        url,
                        "username",
                        tenant.signIn().username(),
                        "password",
                        tenant.signIn().password());
        return new Specification(options).withFields().fields(Specification.NUMBER).orElseThrow();
    }
}
