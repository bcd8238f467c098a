package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.testing.Decoding;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What may stand around a report's rows and columns, without being data. */
class EnvelopesTest {
    private static final List<Row> CLEAN = List.of(Row.of("A", "x"), Row.of("B", null));

    private final Decoding decoding = Decoding.of("ID STRING, Memo STRING");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ID,Memo,\nA,x,\nB,,\n",
                "ID,Memo,,,\r\nA,x,,,\r\nB,,,,",
                "ID,Memo,\nA,x\nB,\n",
                "ID,Memo\nA,x,\nB,,\n",
                "ID, Memo, \nA, x, \nB, , \n",
                ",ID,,Memo\n,A,,x\n,B,,\n"
            })
    void csvWithEmptyColumnsReadsAsTheCleanFile(String csv) throws IOException {
        assertThat(decoding.as(ReportFormat.CSV).read(csv)).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ID,Memo,\nA,x,y\nB,,\n",
                "ID,Memo\nA,x,y\nB,,\n",
                "ID,Memo\nA,x\nB,y,\nC,z\n"
            })
    void csvWithAValueOrACommaTooManyIsRefused(String csv) {
        assertThatThrownBy(() -> decoding.as(ReportFormat.CSV).read(csv))
                .hasMessageContaining("not well-formed CSV");
    }

    @Test
    void jsonIsReadWithinReportData() throws IOException {
        assertThat(json("{'Report_Data': {}}")).isEmpty();
        assertThat(json("{'Report_Data': {'Report_Entry': []}}")).isEmpty();
        assertThat(
                        json(
                                "{'Report_Data': {'Report_Entry': [{'ID': 'A', 'Memo': 'x'}, {'ID': 'B'}]}}"))
                .isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'Report_Data': {'error': 'busy'}}",
                "{'Report_Data': {}, 'error': 'busy'}",
                "{'Report_Data': [{'ID': 'A'}]}",
                "{'Report_Data': {}",
                "{'Report_Data': {'Report_Entry': [{'ID': 'A'}]}"
            })
    void anythingElseWithinReportDataIsNoReport(String body) {
        assertThatThrownBy(() -> json(body)).isInstanceOf(BadDocumentException.class);
    }

    private List<Row> json(String body) throws IOException {
        return decoding.read(body.replace('\'', '"'));
    }
}
