package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Input past a stated limit is refused in words, once, by a process with a small heap. */
@Tag("thorough")
class LimitsITCase {
    private static final String SHAPE =
            "The response is past a limit: 8388608 characters in a value, 4096 in a name, 64 levels of nesting, or 10000 different fields.";
    private static final String JSON_ROW = "{\"Report_Entry\":[{\"id\":\"A\",";
    private static final String XML_ROW = "<Report_Data><Report_Entry><id>A</id>";

    @AutoClose private final Payroll payroll = new Payroll(1);
    @AutoClose private Pipeline pipeline;

    private final Map<String, String> refusals = new LinkedHashMap<>();
    private final StringBuilder reports = new StringBuilder();

    @BeforeEach
    void useASmallHeap() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.environment.merge("FLINK_WORKDAY_JAVA_OPTS", " -Xmx256m", String::concat);
        pipeline.environment.put("WORKDAY_USERNAME", payroll.tenant.signIn().username());
    }

    @Test
    void responses() throws Exception {
        String value = "x".repeat(40 << 20);
        String members = ("{\"text\":\"" + "x".repeat(1000) + "\"},").repeat(60_000);
        String fields =
                IntStream.range(0, 200_000)
                        .mapToObj(i -> "\"f" + i + "\":\"1\",")
                        .collect(Collectors.joining());
        serve("json_value", Format.JSON, JSON_ROW + "\"memo\":\"" + value, SHAPE);
        serve("xml_value", Format.XML, XML_ROW + "<memo>" + value, SHAPE);
        serve("csv_value", Format.CSV, "id,memo\nA," + value + "\n", SHAPE);
        serve("json_name", Format.JSON, JSON_ROW + '"' + value, SHAPE);
        serve("xml_name", Format.XML, XML_ROW + "<" + value.repeat(4), SHAPE);
        serve("json_depth", Format.JSON, JSON_ROW + "\"deep\":" + "[".repeat(1 << 20), SHAPE);
        serve("xml_depth", Format.XML, XML_ROW + "<deep>".repeat(1 << 20), SHAPE);
        serve("json_fields", Format.JSON, JSON_ROW + fields, SHAPE);
        serve("csv_fields", Format.CSV, "id" + ",f".repeat(20 << 20) + "\n", SHAPE);
        serve("row", Format.JSON, JSON_ROW + "\"lines\":[" + members, "over the limit of 32 MiB");
        Fault bomb = Fault.status(200).body("application/json", zippedBlanks());
        serve(
                "gzip",
                Format.JSON,
                bomb.header("Content-Encoding", "gzip"),
                "unzips to over 500 times");
        Files.writeString(
                pipeline.file,
                "resources: {pipelines: {p: {catalog: main, schema: fin, ingestion_definition: {objects: ["
                        + reports
                        + "]}}}}");

        Child run = pipeline.launch("run", pipeline.file.toString()).awaitStatus(1);

        refusals.forEach(
                (name, refusal) -> {
                    assertThat(run.err().lines())
                            .as(name)
                            .anyMatch(
                                    line -> line.contains("fin." + name) && line.contains(refusal));
                    assertThat(payroll.tenant.requests())
                            .filteredOn(
                                    request -> name.equals(request.report()) && !request.isSchema())
                            .as(name)
                            .hasSize(1);
                });
    }

    @Test
    void expressions() throws Exception {
        String nested = "coalesce(".repeat(100) + "current_date()" + ")".repeat(100);
        Map<String, String> expressions =
                Map.of(
                        nested,
                        "it is nested more than 64 deep",
                        "current_date()" + " - INTERVAL 1 DAY".repeat(300),
                        "'prompt.Other' holds an expression of more than 4096 characters");
        for (Map.Entry<String, String> each : expressions.entrySet()) {
            pipeline.connection.put("prompt.Other", "{" + each.getKey() + "}");
            assertThat(pipeline.start("run").awaitStatus(2).err()).contains(each.getValue());
        }
    }

    @Test
    void pipelineFile() throws Exception {
        try (RandomAccessFile sparse = new RandomAccessFile(pipeline.file.toFile(), "rw")) {
            sparse.setLength(1L << 30);
        }
        Child run = pipeline.launch("run", pipeline.file.toString()).awaitStatus(2);
        Files.delete(pipeline.file);
        assertThat(run.err()).contains("larger than the limit of 4 MB");
    }

    private void serve(String name, Format format, String body, String refusal) {
        serve(name, format, Fault.status(200).body("text/plain", body), refusal);
    }

    private void serve(String name, Format format, Fault answer, String refusal) {
        Report report =
                payroll.tenant.addReport(
                        Report.named(name)
                                .columns(
                                        Column.text("id"),
                                        Column.text("memo"),
                                        Column.group("lines", Column.text("text")))
                                .build());
        payroll.tenant
                .faults()
                .when(request -> name.equals(request.report()) && !request.isSchema(), answer);
        reports.append(
                "{report: {source_url: '%s', destination_table: %s}},\n"
                        .formatted(report.baseUrl() + "?format=" + format, name));
        refusals.put(name, refusal);
    }

    private static byte[] zippedBlanks() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(JSON_ROW.getBytes(UTF_8));
            byte[] blanks = " ".repeat(1 << 20).getBytes(UTF_8);
            for (int megabytes = 0; megabytes < 300; megabytes++) {
                out.write(blanks);
            }
        }
        return zipped.toByteArray();
    }
}
