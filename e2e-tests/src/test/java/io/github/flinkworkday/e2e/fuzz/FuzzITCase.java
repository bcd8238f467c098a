package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.testing.Docs;

import org.apache.flink.table.types.logical.DateType;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Runs Jazzer on each parser, in a small heap. It leaves a failing input beside its log. */
@Tag("manual")
@Timeout(value = 1, unit = TimeUnit.DAYS)
class FuzzITCase {
    private static final int SECONDS = Integer.getInteger("e2e.seconds", 60);
    private static final Pattern NEEDED =
            Pattern.compile(
                    "(test-classes|(jazzer|flink-(connector-workday|workday-pipeline|sql-incremental|core|runtime|table-common|shaded-guava|shaded-jackson)"
                            + "|jackson-core|woodstox|stax2|fastcsv|hash4j|okhttp|okio|kotlin-stdlib|snakeyaml-engine|commons-(io|text|lang3)|slf4j-api)[^/]*jar)$");

    @Test
    void expressions() throws IOException {
        List<byte[]> seeds =
                Stream.of(
                                "coalesce(current_offset(), date(\"2025-01-01\"))",
                                "{ current_date() - INTERVAL 1 DAY + INTERVAL '2' HOURS }",
                                "a{{b}} { date_sub(current_date(), 7) }",
                                "last_day(add_months(date_trunc('quarter', current date), -3)) + INTERVAL 1 YEAR",
                                "coalesce(current_timestamp(), timestamp('2025-01-01T09:30:00.5-08:00'))")
                        .map(seed -> seed.getBytes(UTF_8))
                        .toList();
        fuzz(ExpressionTarget.class, "expression", seeds);
    }

    @Test
    void queries() throws IOException {
        List<String> seeds =
                List.of(
                        "PARAMETERS p = \"2025-06-30\" SELECT a, b AS c, d{e, f AS g} FROM s (dataSourceFilter = f, q = (0a1b, T = v)) WHERE ON d e > 1 WHERE a = 'O''Neil' OR (b is empty) ORDER BY a;",
                        "-- why\nselect a, COUNT(DISTINCT b) as n /* c */ from s group by a having n > 1 limit 5");
        assertThat(seeds)
                .as("the seeds are understood")
                .allSatisfy(seed -> assertThat(WqlQuery.parse(seed).names()).isNotEmpty());
        fuzz(QueryTarget.class, "query", seeds.stream().map(seed -> seed.getBytes(UTF_8)).toList());
    }

    @Test
    void conditions() throws IOException {
        List<String> seeds =
                List.of(
                        "year(posted) = 2025 AND Posted != \"2025-01-02\" OR Year IS NULL OR Lines[1].Memo LIKE r'a\\_%' ESCAPE '\\'",
                        "Posted BETWEEN '2025-1-31' AND current_date() - INTERVAL 7 DAYS",
                        "!(Changed <=> TIMESTAMP '2025-01-31 09:30:00+01:00') /* why */ AND CAST(`Amount` AS INT) IN (10L, 1.5BD)");
        assertThat(seeds)
                .as("the seeds are understood")
                .allSatisfy(
                        seed ->
                                assertThat(ConditionTarget.translate(seed, new DateType()))
                                        .isNotBlank());
        fuzz(
                ConditionTarget.class,
                "condition",
                seeds.stream().map(seed -> seed.getBytes(UTF_8)).toList());
    }

    @Test
    void pipelineFiles() throws IOException {
        String head =
                "x-shared: &shared {columns.on-new: add}\nconnections: {wd: {<<: *shared}}\n"
                        + "resources: \n  pipelines:\n    p:\n      schema: fin\n      ingestion_definition:\n        connection_name: wd\n        objects:\n";
        List<byte[]> seeds =
                Stream.concat(
                                Stream.of(
                                        Docs.example("docs/pipelines.md", "file"),
                                        Docs.example("docs/databricks.md", "bundle")),
                                Stream.of(
                                                "changed",
                                                "keyless",
                                                "as-of",
                                                "periods",
                                                "columns",
                                                "bad-rows")
                                        .map(
                                                recipe ->
                                                        head
                                                                + Docs.example(
                                                                                "docs/report-shapes.md",
                                                                                recipe)
                                                                        .indent(10)))
                        .map(seed -> seed.getBytes(UTF_8))
                        .toList();
        for (byte[] seed : seeds) {
            assertThat(PipelineFileTarget.read(seed)).as("the seed is understood").isPositive();
        }
        fuzz(PipelineFileTarget.class, "pipeline-file", seeds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"JSON", "XML", "SIMPLEXML", "CSV", "XSD", "WQL"})
    void decoders(String format) throws IOException {
        byte[] seed = response(format, 0);
        assertThat(DecoderTarget.decode(format, seed)).as("the seed is understood").isPositive();
        // Parsers refill their buffers within a long report, and that is where they go wrong.
        fuzz(DecoderTarget.class, format, List.of(seed, response(format, 1200)));
    }

    private static void fuzz(Class<?> target, String name, List<byte[]> seeds) throws IOException {
        Path folder = Build.newFolder("fuzz-" + name);
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
        ProcessBuilder jazzer =
                new ProcessBuilder(
                                Child.jdkTool("java"),
                                "-Xmx256m",
                                "-XX:+UseSerialGC",
                                "-XX:-OmitStackTraceInFastThrow",
                                "-Dformat=" + name,
                                "-cp",
                                classPath(),
                                "com.code_intelligence.jazzer.Jazzer",
                                "--target_class=" + target.getName(),
                                "--instrumentation_includes=io.github.flinkworkday.connector.**:io.github.flinkworkday.pipeline.**:org.snakeyaml.**:com.ctc.wstx.**:de.siegmar.**:com.fasterxml.jackson.core.**",
                                "-max_total_time=" + SECONDS,
                                "-timeout=60",
                                "-max_len=65536",
                                corpus.toString())
                        .directory(folder.toFile());
        try (Child child = Child.start(jazzer, folder, "jazzer")) {
            child.endsWithin(Duration.ofSeconds(SECONDS));
            String done =
                    child.awaitSuccess()
                            .err()
                            .lines()
                            .filter(line -> line.startsWith("Done "))
                            .findFirst()
                            .orElseThrow();
            System.out.println(">> " + name + ": " + done);
        }
    }

    /** Jazzer reads every class that it is given, and all of ours would not fit the heap. */
    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> NEEDED.matcher(entry).find())
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** A report with a field for each of {@link DecoderTarget}'s columns, and one more. */
    private static byte[] response(String format, int moreRows) throws IOException {
        try (Tenant tenant = Tenant.start()) {
            tenant.signIn().required(false);
            Report report =
                    tenant.addReport(
                            Report.named("R")
                                    .columns(
                                            Column.text("id"),
                                            Column.date("d"),
                                            Column.money("n"),
                                            Column.decimal("w"),
                                            Column.decimal("i"),
                                            Column.decimal("l"),
                                            Column.decimal("f"),
                                            Column.bool("b"),
                                            Column.dateTime("t"),
                                            Column.text("s"),
                                            Column.instance("h").withIdTypes("WID", "Employee_ID"),
                                            Column.multiInstance("m"),
                                            Column.group(
                                                    "g", Column.text("x"), Column.decimal("y")),
                                            Column.text("other"))
                                    .key("id")
                                    .prompts(
                                            Prompt.dateFrom("From", "d"),
                                            Prompt.momentTo("To", "t"),
                                            Prompt.instance("Org", "h"),
                                            Prompt.value("Sum", "w"))
                                    .build());
            report.add(
                    ReportRow.of(
                            "id",
                            "A",
                            "d",
                            "2025-01-15",
                            "n",
                            "12.50",
                            "w",
                            "-0.000001",
                            "i",
                            7,
                            "l",
                            1L << 60,
                            "f",
                            "1.5",
                            "b",
                            true,
                            "t",
                            "2025-01-15T09:30:00-08:00",
                            "s",
                            "é\"&\n",
                            "h",
                            "Audit",
                            "m",
                            List.of("North", "South"),
                            "g",
                            List.of(Map.of("x", "a", "y", 1), Map.of("x", "b")),
                            "other",
                            "o"),
                    ReportRow.of("id", "B"));
            IntStream.range(0, moreRows).forEach(i -> report.add(ReportRow.of("id", "R" + i)));
            try (InputStream in = URI.create(urlOf(format, tenant, report)).toURL().openStream()) {
                return in.readAllBytes();
            }
        }
    }

    private static String urlOf(String format, Tenant tenant, Report report) {
        if (format.equals("WQL")) {
            tenant.wql().serve(report);
            String query =
                    "SELECT workdayID, id, d, n, w, i, l, f, b, t, s, h, m, g{x, y}, other FROM R";
            return tenant.wql().url()
                    + "/data?limit=10000&query="
                    + URLEncoder.encode(query, UTF_8);
        }
        return format.equals("XSD")
                ? report.baseUrl() + "?xsd"
                : report.url(Format.valueOf(format.replace("SIMPLE", "SIMPLE_")));
    }
}
