package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.upsert.OutputRows;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Fields whose names are nearly those of the columns. */
class NearNamesTest {
    @RegisterExtension final Journal journal = new Journal().asSnapshot();
    private final Tenant tenant = journal.tenant;
    private FieldTree fields;

    @ParameterizedTest
    @EnumSource(Format.class)
    void aNameThatChangesOnlyInCaseIsTheSameField(Format format) throws Exception {
        serve(
                format,
                Report.named("R")
                        .columns(
                                Column.text("id"),
                                Column.text("MEMO"),
                                Column.group("lines", Column.text("ACCOUNT")))
                        .row("A", "x", Map.of("ACCOUNT", "6100")));

        if (format == Format.CSV) {
            assertThat(read("ID STRING, Memo STRING")).containsExactly("A x");
            assertThat(fields.asTextRow()).isEqualTo(Tables.columns("ID STRING, Memo STRING"));
        } else {
            String columns = "ID STRING, Memo STRING, Lines ARRAY<ROW<Account STRING>>";
            assertThat(read(columns)).containsExactly("A x [+I[6100]]");
            assertThat(fields.asTextRow()).isEqualTo(Tables.columns(columns));
        }
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void twoFieldsOfOneResponseStayTwoWhicheverComesFirst(Format format) throws Exception {
        serve(format, twins().row("A", "n/a", null).row("B", "7", 2).row("C", "8", null))
                .enable(Quirk.NO_SCHEMA);

        assertThat(read("ID STRING, Amount INT")).containsExactly("A null", "B 2", "C null");
        assertThat(fields.children()).containsOnlyKeys("ID", "amount", "Amount");
        assertThat(tenant.requests()).hasSize(2);
        assertThat(read("ID STRING, amount STRING, Amount INT"))
                .containsExactly("A n/a null", "B 7 2", "C 8 null");
        assertThat(read("ID STRING, AMOUNT STRING")).containsExactly("A null", "B null", "C null");
    }

    @Test
    void twoFieldsOfAGroupStayTwoWhicheverComesFirst() throws Exception {
        serve(
                Format.JSON,
                Report.named("R")
                        .columns(
                                Column.text("ID"),
                                Column.group("g", Column.text("note"), Column.text("Note")))
                        .row("A", Map.of("note", "other")));

        assertThat(read("ID STRING, G ARRAY<ROW<Note STRING>>")).containsExactly("A [+I[null]]");
    }

    @Test
    void theSchemaTellsTwinsApartWhenOneIsEmptyAndIsAskedOnce() {
        Report report =
                serve(
                        Format.JSON,
                        twins().row("A", "7", null)
                                .row("B", "8", null)
                                .prompts(Prompt.value("Who", "ID")));
        journal.set("split.prompt", "Who", "split.values", "A;B", "scan.parallelism", "1");

        assertThat(
                        journal.select(
                                "id STRING, Amount INT, PRIMARY KEY (id) NOT ENFORCED",
                                "SELECT * FROM journal"))
                .containsExactly("A null", "B null");
        assertThat(tenant.requests())
                .extracting(request -> request.parameter("Who"))
                .containsExactly(null, "A", null, "A", "B");

        report.dropColumn("Amount");
        assertThat(
                        journal.select(
                                "id STRING, Amount INT, PRIMARY KEY (id) NOT ENFORCED",
                                "SELECT * FROM journal"))
                .containsExactly("A 7", "B 8");
    }

    @Test
    void aValueThatDoesNotFitIsStillAnError() {
        serve(Format.JSON, twins().row("A", "n/a", null).row("B", "7", null)).dropColumn("Amount");

        assertThatThrownBy(() -> read("ID STRING, Amount INT"))
                .hasMessageContainingAll("ID='A'", "Amount", "'n/a'");
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"JSON", "CSV"})
    void aFieldThatIsLeftOutOnPurposeFillsNoColumn(Format format) throws Exception {
        serve(format, twins().row("A", "7", null)).dropColumn("Amount").enable(Quirk.NO_SCHEMA);

        assertThat(read("ID STRING, Amount INT", "amount")).containsExactly("A null");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"CSV_SPACE_AFTER_COMMA", "CSV_LABELS", "CSV_SPACE_AFTER_COMMA CSV_LABELS"})
    void csvWithSpacesOrLabelsReadsAsTheCleanFile(String quirks) throws Exception {
        String columns = "ID STRING, Journal_Date DATE, Long_Memo STRING, Amount INT";
        Report report =
                serve(
                        Format.CSV,
                        Report.named("R")
                                .columns(
                                        Column.text("ID"),
                                        Column.date("Journal_Date"),
                                        Column.text("Long_Memo"),
                                        Column.decimal("Amount"))
                                .row("A", "2026-03-01", "a, \"b\", c", 1)
                                .row("B", null, " leading", null));
        Stream.of(quirks.split(" ")).map(Quirk::valueOf).forEach(report::enable);

        assertThat(read(columns)).containsExactly("A 03-01 a, \"b\", c 1", "B null  leading null");
        assertThat(fields.children()).containsOnlyKeys("ID", "Journal_Date", "Long_Memo", "Amount");
    }

    @Test
    void labelsThatFitNoColumnAreNamed() throws Exception {
        journal.set(
                "url",
                tenant.addSavedReport(
                        "Saved",
                        Format.CSV,
                        "ID,Cost Centre Name,Size\nA,Ops, 5\" x\n".getBytes(UTF_8)));

        WorkdayException error = Cluster.errorOf(() -> read("ID STRING, Cost_Center STRING"));

        assertThat(error).hasMessageContainingAll("[Cost_Center]", "['Cost Centre Name', 'Size']");
        assertThat(error.getRemedy()).isEqualTo(Remedy.USE_JSON_OR_MATCH_HEADER);
        assertThat(read("ID STRING, `Cost Centre Name` STRING, Size STRING"))
                .containsExactly("A Ops  5\" x");
        assertThat(read("ID STRING")).containsExactly("A");
    }

    private static Report.Builder twins() {
        return Report.named("R")
                .columns(Column.text("ID"), Column.text("amount"), Column.decimal("Amount"));
    }

    private Report serve(Format format, Report.Builder builder) {
        Report report = tenant.addReport(builder.build());
        journal.set(
                "url",
                report.baseUrl()
                        + "?format="
                        + format.name().replace("_", "").toLowerCase(Locale.ROOT));
        return report;
    }

    private List<String> read(String columns, String... leftOut) throws RequestFailure {
        ReportTable declared =
                new ReportTable(journal.options, Tables.columns(columns), List.of("ID"));
        List<String> names = declared.layout.type.getFieldNames();
        ReportTable table =
                declared.with(
                        declared.layout.besides(Set.of(leftOut)).reading(names, false),
                        declared.schedule);
        OutputRows output = new OutputRows(table, names, List.of(), RowKind.INSERT);
        var converter =
                DataStructureConverters.getConverter(
                        TypeConversions.fromLogicalToDataType(table.layout.type));
        converter.open(getClass().getClassLoader());
        List<String> rows = new ArrayList<>();
        try (Connection connection = table.protocol.connect(table.endpoint);
                SpooledResponse response =
                        new ResponseReader(table, connection)
                                .rows(
                                        new WindowRequest(
                                                "all", Map.of(), List.of(), Range.ALL, Range.ALL,
                                                Range.ALL, true, true),
                                        0,
                                        "",
                                        new Traffic())) {
            for (var row = response.next(); row != null; row = response.next()) {
                rows.add(Journal.text((Row) converter.toExternal(output.convert(row))));
            }
            fields = response.fields();
        }
        return rows;
    }
}
