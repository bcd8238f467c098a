package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.raas.ReportSchema;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.packing.FieldSurvey;
import io.github.flinkworkday.connector.testing.Decoding;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Format;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Text is never changed on its way into a column. */
class InvalidTextTest {
    private static final String COLUMNS =
            "ID STRING, Memo STRING, Tags ARRAY<STRING>, G ARRAY<ROW<Note STRING>>, Secret STRING";

    @RegisterExtension final Journal journal = new Journal();

    @ParameterizedTest
    @EnumSource(Format.class)
    void twoKeysWithHalfACharacterDoNotBecomeOne(Format format) {
        journal.add("whole😀?", "03-01", 1)
                .add("k\ud83d", "03-02", 1)
                .add("k\ud83e", "03-02", 1)
                .set(
                        "url",
                        journal.report.baseUrl()
                                + "?format="
                                + format.name().replace("_", "").toLowerCase(Locale.ROOT));

        WorkdayException error = errorOf(() -> journal.inspect(Journal.COLUMNS));

        assertThat(error)
                .hasMessageContainingAll("row 2 of the response", "ID has half a character");
        assertThat(error.getColumn()).isEqualTo("ID");
        assertThat(journal.runs()).hasSize(format == Format.CSV ? 2 : 1);
        journal.report.delete("k\ud83d").delete("k\ud83e");
        assertThat(journal.inspect(Journal.COLUMNS)).containsExactly("whole😀?");
    }

    @Test
    void rawIsRefusedTooAndLeavingTheColumnOutMendsIt() {
        journal.report.add(Journal.row("A", "03-02", 1).with("Memo", "cut \ud83d"));

        WorkdayException error =
                errorOf(
                        () ->
                                journal.select(
                                        Journal.KEYED + ", `raw` STRING METADATA",
                                        "SELECT * FROM journal"));

        assertThat(error).hasMessageContainingAll("ID='A'", "Memo", "'raw'", "after 'cut '");
        assertThat(error.getRemedy()).isEqualTo(Remedy.CORRECT_TEXT_OR_LEAVE_OUT);
        assertThat(journal.inspect(Journal.COLUMNS)).containsExactly("A");
    }

    /** Each {@code #} stands for invalid text, in every form that the format has. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
    JSON | "Memo":"x#"                                   | Memo has
    JSON | "Tags":["a","#"]                              | Tags has
    JSON | "G":[{"Note":"a"},{"Note":"#y"}]              | G.Note has
    JSON | "Secret":"CANARY#"                            | Secret has
    JSON | "Memo":"x","N#":"x"                           | a field's name has
    JSON | "Other":{"N#":"x"}                            | a field's name has
    XML  | <Memo>x#</Memo>                               | Memo has
    XML  | <Memo>x</Memo><Tags Descriptor="#"/>          | Tags has
    XML  | <G><Note>#y</Note></G>                        | G.Note has
    XML  | <G><Note Descriptor="#"><ID type="t"/></Note></G> | G.Note has
    XML  | <Secret>CANARY#</Secret>                      | Secret has
    CSV  | x#,,                                          | Memo has
    CSV  | ,"a; #",                                      | Tags has
    CSV  | ,,CANARY#                                     | Secret has
    """)
    void theErrorNamesRowAndColumn(ReportFormat format, String fields, String named) {
        List<String> forms =
                new ArrayList<>(
                        Stream.of(
                                        "80",
                                        "e9",
                                        "c0af",
                                        "e080af",
                                        "eda0bd",
                                        "eda0bdedb880",
                                        "f08080af",
                                        "f4908080")
                                .map(hex -> new String(HexFormat.of().parseHex(hex), ISO_8859_1))
                                .toList());
        forms.addAll(
                switch (format) {
                    case JSON -> List.of("\\ud83d", "\\ude00", "\\ude00\\ud83d");
                    case XML -> List.of("&#xD83D;", "&#56832;");
                    default -> List.<String>of();
                });
        String document =
                switch (format) {
                    case JSON -> "{\"Report_Entry\":[{\"ID\":\"A\"},{\"ID\":\"B\",%s}]}";
                    case XML ->
                            "<Report_Data><Report_Entry><ID>A</ID></Report_Entry><Report_Entry><ID>B</ID>%s</Report_Entry></Report_Data>";
                    default -> "ID,Memo,Tags,Secret\nA,,,\nB,%s\n";
                };

        for (String form : forms) {
            byte[] body = document.formatted(fields.replace("#", form)).getBytes(ISO_8859_1);
            assertThatThrownBy(
                            () ->
                                    Decoding.of(COLUMNS)
                                            .key("ID")
                                            .hashing("Secret")
                                            .as(format)
                                            .read(new ByteArrayInputStream(body)),
                            form)
                    .isInstanceOf(WorkdayException.class)
                    .hasMessageContainingAll("the row with ID='B'", named + " half a character")
                    .hasMessageNotContaining("CANARY");
        }
    }

    @Test
    void anInvalidNameInAHeaderOrASchemaIsRefused() {
        assertThatThrownBy(
                        () ->
                                Decoding.of("ID STRING")
                                        .as(ReportFormat.CSV)
                                        .read(latin1("ID,Année\nA,1\n")))
                .hasMessageContaining("a field's name has half");
        assertThatThrownBy(
                        () ->
                                ReportFormat.CSV.read(
                                        latin1("ID,Année\nA,1\n"),
                                        true,
                                        new FieldSurvey(new FieldTree())))
                .hasMessageContaining("row 1 of the response, a field's name has half");
        assertThatThrownBy(
                        () -> ReportSchema.read(latin1("<schema><element name='Année'/></schema>")))
                .hasMessageContaining("XSD, a field's name has half");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"})
    void xmlIsReadInTheEncodingThatItDeclares(String encoding) throws IOException {
        String xml =
                (encoding.equals("UTF-8") ? "\uFEFF" : "")
                        + "<?xml version='1.0' encoding='"
                        + encoding
                        + "'?><Report_Data><Report_Entry><A>é&#x1F600;</A></Report_Entry></Report_Data>";

        assertThat(
                        Decoding.of("A STRING")
                                .as(ReportFormat.XML)
                                .read(new ByteArrayInputStream(xml.getBytes(encoding))))
                .containsExactly(Row.of("é😀"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "UTF-32152E", "UTF-32 ?", "UTF-16x", "EBCDIC-CP-", ""})
    void anEncodingThatDoesNotExistIsRefused(String encoding) {
        String declaration = "<?xml version='1.0' encoding='" + encoding + "'?>";

        assertThatThrownBy(
                        () ->
                                Decoding.of("A STRING")
                                        .as(ReportFormat.XML)
                                        .read(latin1(declaration + "<Report_Data/>")))
                .isInstanceOf(BadDocumentException.class)
                .hasMessageStartingWith("is not ");
        assertThatThrownBy(() -> ReportSchema.read(latin1(declaration + "<schema/>")))
                .isInstanceOf(BadDocumentException.class)
                .hasMessageStartingWith("is not ");
    }

    @Test
    void aCutWithinACharacterIsACut() {
        assertThatThrownBy(
                        () ->
                                Decoding.of("A STRING")
                                        .as(ReportFormat.CSV)
                                        .read(latin1("A\nx\u00e2\u0082")))
                .hasMessageContaining("breaks off");
        assertThatThrownBy(
                        () ->
                                Decoding.of("A STRING")
                                        .read(latin1("{\"Report_Entry\":[{\"A\":\"x\u00e2\u0082")))
                .hasMessageContaining("breaks off");
        assertThatThrownBy(
                        () ->
                                Decoding.of("A STRING")
                                        .as(ReportFormat.XML)
                                        .read(
                                                latin1(
                                                        "<Report_Data><Report_Entry><A>x\u00e2\u0082")))
                .hasMessageContaining("breaks off");
    }

    private static InputStream latin1(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }
}
