package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

class PipelineFileTest {
    private static final String CLEAN =
            """
            variables:
              area:
                default: fin
            resources:
              pipelines:
                finance:
                  name: finance
                  catalog: main
                  schema: ${var.area}
                  ingestion_definition:
                    connection_name: wd
                    objects:
                      - report:
                          source_url: https://wd.example/acme/isu/Journal?format=json
                          destination_table: journal
                          table_configuration:
                            primary_keys: [Line_ID]
                            sequence_by: [Posted]
                            workday_report_parameters:
                              parameters:
                                From: '{ coalesce(current_offset(), date("2024-07-01")) }'
                                To: '2025-01-31'
            """;
    private static final String TABLE_KEY = " ".repeat(16);

    @TempDir Path folder;
    private final Map<String, String> environment = new HashMap<>();

    @Test
    void readsTheDatabricksFormat() {
        assertThat(summary(only(CLEAN)))
                .isEqualTo(
                        "https://wd.example/acme/isu/Journal?format=json main fin.journal [Line_ID] [Posted] false"
                                + " {From={ coalesce(current_offset(), date(\"2024-07-01\")) }, To=2025-01-31}");
    }

    static Stream<Arguments> asPeopleSaveThem() {
        return Stream.of(
                Arguments.of("BOM", ("\uFEFF" + CLEAN).getBytes(UTF_8)),
                Arguments.of("UTF-16 with BOM", CLEAN.getBytes(StandardCharsets.UTF_16)),
                Arguments.of(
                        "UTF-32 with BOM",
                        ("\uFEFF" + CLEAN).getBytes(java.nio.charset.Charset.forName("UTF-32LE"))),
                typed("CRLF", CLEAN.replace("\n", "\r\n")),
                typed("CR", CLEAN.replace("\n", "\r")),
                typed("trailing blanks", CLEAN.replace("\n", " \t\n\t\n")),
                typed("no-break spaces", CLEAN.replace("  ", "\u00A0\u00A0")),
                typed("document marks", "---\n# \uD83D\uDE00\n" + CLEAN + "---\n"),
                typed(
                        "letter case",
                        CLEAN.replace("primary_keys", "Primary_Keys")
                                .replace("resources", "RESOURCES")
                                .replace("var.area", "var.AREA")),
                typed("hyphens", CLEAN.replace("source_url", "source-url")),
                typed(
                        "single values",
                        CLEAN.replace("[Line_ID]", "Line_ID").replace("- report", "  report")),
                typed("unquoted dates and braces", "# \uD83D\uDE00\n" + CLEAN.replace("'", "")),
                typed("short variables", CLEAN.replace("area:\n    default:", "area:")),
                typed(
                        "anchors",
                        "x-keys: &keys\n  primary_keys: [Line_ID]\n"
                                + CLEAN.replace("primary_keys: [Line_ID]", "<<: *keys")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("asPeopleSaveThem")
    void readsLikeACleanFile(String name, byte[] bytes) {
        String expected = summary(only(CLEAN));
        write("p.yml", bytes);
        assertThat(summary(read(null, Map.of()).reports().get(0))).isEqualTo(expected);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(
                        CLEAN.replace("primary_keys", "primary_key"),
                        "p.yml, line 17: Unknown key primary_key in table_configuration. Did you mean 'primary_keys'?"),
                Arguments.of(
                        CLEAN.replace("ingestion_definition", "ingestion_defintion"),
                        "line 10: Unknown key ingestion_defintion in finance. Did you mean 'ingestion_definition'?"),
                Arguments.of(
                        CLEAN.replace("destination_table: journal", "scd_type: SCD_TYPE_2"),
                        "line 15: Unknown key scd_type in report. It belongs under table_configuration"),
                Arguments.of(
                        CLEAN.replace("var.area", "var.aera"),
                        "line 9: The variable aera is not declared. Did you mean 'area'?"),
                Arguments.of(
                        CLEAN.replace("default: fin", "description: none"),
                        "line 9: The variable area has no value. Pass --var area=VALUE."),
                Arguments.of(
                        CLEAN.replace("default: fin", "default: ${var.area}"),
                        "refer to each other"),
                Arguments.of(
                        CLEAN.replace("var.area", "workspace.current_user.short_name"),
                        "Only Databricks knows it"),
                Arguments.of(
                        CLEAN + TABLE_KEY + "source_metadata_column: meta\n",
                        "line 23: source_metadata_column is not supported"),
                Arguments.of(
                        CLEAN + TABLE_KEY + "scd_type: APPEND_ONLY\n",
                        "line 23: scd_type must be SCD_TYPE_1 or SCD_TYPE_2, not APPEND_ONLY."),
                Arguments.of(
                        CLEAN.replace("primary_keys: [Line_ID]", "scd_type: scd_type_2"),
                        "SCD_TYPE_2 needs primary_keys"),
                Arguments.of(
                        CLEAN
                                + TABLE_KEY
                                + "include_columns: a\n"
                                + TABLE_KEY
                                + "exclude_columns: b\n",
                        "not both"),
                Arguments.of(
                        CLEAN + TABLE_KEY + "sequence_by: Other\n",
                        "line 23: sequence_by is already set in line 18."),
                Arguments.of(
                        CLEAN + TABLE_KEY + "SEQUENCE_BY: Other\n",
                        "line 23: sequence_by is already set in line 18."),
                Arguments.of(
                        CLEAN.replace("    default", "\tdefault"),
                        "line 3: This is not valid YAML (it has a tab). Indent with spaces."),
                Arguments.of(CLEAN.replace("-31'", "-31"), "line 22: This is not valid YAML"),
                Arguments.of(
                        CLEAN.replace("'2025-01-31'", "\u20182025-01-31\u2019"),
                        "line 22: To is in curly quotes"),
                Arguments.of(
                        CLEAN + "connections:\n  wd:\n    username: \u201Cisu\u201D\n",
                        "line 25: username is in curly quotes"),
                Arguments.of(
                        CLEAN + "warehouses:\n  main: ${env:URL}\n",
                        "line 24: main can't refer to the environment"),
                Arguments.of(
                        CLEAN.replace("${var.area}", "hr_${env:STAGE}"),
                        "line 9: schema can't refer to the environment"),
                Arguments.of(
                        CLEAN
                                + "warehouses: {main: dev.duckdb}\ntargets: {prod: {warehouses: {mian: prod.duckdb}}}",
                        "line 24: No report uses warehouses.mian of the target prod. Did you mean 'warehouses.main'?"),
                Arguments.of(CLEAN + "include: [.]\n", "For those in a folder, add /*.yml."),
                Arguments.of(
                        CLEAN.replace("[Line_ID]", "[${var.area}]"),
                        "line 17: This is not valid YAML"),
                Arguments.of(
                        CLEAN.replaceAll(".*source_url.*\n", ""),
                        "line 13: source_url is missing."),
                Arguments.of(
                        CLEAN + "connections:\n  wb: {username: isu}\n",
                        "line 23: connections has no entry for the connection_name wd. Did you mean 'wb'?"),
                Arguments.of(
                        "```yaml\n" + CLEAN + "```\n",
                        "line 1: This is not valid YAML (it has a Markdown fence)"),
                Arguments.of(
                        CLEAN + "targets: {dev: {}, prod: {}}\n",
                        "Choose one of dev, prod with --target"),
                Arguments.of(CLEAN + "include: [missing.yml]\n", "There is no file missing.yml"),
                Arguments.of("SELECT 1;", "not a pipeline file"),
                Arguments.of("", "There is no Workday report"),
                Arguments.of("[".repeat(5000), "deeper than the limit"),
                Arguments.of("#".repeat(TextFiles.MOST_BYTES + 1), "larger than the limit of 4 MB"),
                Arguments.of(
                        "a0: &a0 [x]\n" + tenfold("a%d: &a%1$d [%s]\n", "*a%d,"),
                        "more than the limit of 500,000 values"),
                Arguments.of(
                        CLEAN.replace(
                                "default: fin\n",
                                "default: ${var.a12}\n  a0: x\n"
                                        + tenfold("  a%d: %s\n", "${var.a%d}")),
                        "longer than the limit"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void namesAMistake(String text, String message) {
        assertThatThrownBy(() -> only(text))
                .isInstanceOfSatisfying(
                        ExplainedException.class, e -> assertThat(e.status().code()).isEqualTo(2))
                .hasMessageContaining(message);
    }

    @Test
    void refusesToGuessACodePage() {
        write("p.yml", CLEAN.replace("journal", "jos\u00e9").getBytes(StandardCharsets.ISO_8859_1));
        assertThatThrownBy(() -> read(null, Map.of()))
                .hasMessage("p.yml, line 15: This is not valid UTF-8. Save the file as UTF-8.");
    }

    @Test
    void takesVariablesFromTargetThenEnvironmentThenOption() {
        write(
                "p.yml",
                CLEAN
                        + """
                targets:
                  dev: {default: true, mode: development}
                  prod:
                    variables: {area: 'fin_${bundle.target}'}
                    resources: {pipelines: {finance: {catalog: live}}}
                """);
        assertThat(destination(null, Map.of())).isEqualTo("main fin.journal");
        assertThat(destination("prod", Map.of())).isEqualTo("live fin_prod.journal");
        write(".databricks/bundle/prod/variable-overrides.json", "{\n\t\"area\": \"file\"\n}");
        assertThat(destination("prod", Map.of())).isEqualTo("live file.journal");
        environment.put("BUNDLE_VAR_area", "env");
        assertThat(destination("prod", Map.of())).isEqualTo("live env.journal");
        assertThat(destination("prod", Map.of("area", "option"))).isEqualTo("live option.journal");
        assertThatThrownBy(() -> read("prd", Map.of()))
                .hasMessageEndingWith("Did you mean 'prod'?");
        assertThatThrownBy(() -> read(null, Map.of("aria", "x")))
                .hasMessageEndingWith("Did you mean 'area'?");
    }

    @Test
    void twoFilesMayNotDefineOnePipeline() {
        write("hr.yml", CLEAN.replace("${var.area}", "hr"));

        assertThatThrownBy(() -> only(CLEAN + "include: [hr.yml]\n"))
                .hasMessageStartingWith(
                        "hr.yml, line 6: The pipeline finance is already defined in p.yml, line 6.");
    }

    @Test
    void aTargetMayBringItsOwnWarehouseWhoseUserIsInTheEnvironment() {
        Report report =
                only(
                        CLEAN
                                + """
                                warehouses: {main: dev.duckdb}
                                targets:
                                  prod:
                                    warehouses:
                                      MAIN: {url: 'jdbc:postgresql://db/dw', username: '${env:USER}'}
                                """);

        assertThat(report.warehouse().address())
                .extracting("location", "username", "password")
                .containsExactly("jdbc:postgresql://db/dw", "${env:USER}", null);
    }

    @Test
    void readsAWholeBundleAndSaysWhatItPassesOver() {
        write("resources/finance.yml", CLEAN);
        write(
                "resources/hr.yml",
                """
                resources:
                  jobs: {nightly: {name: '${workspace.current_user.userName}'}}
                  pipelines:
                    notebooks: {libraries: [x]}
                    hr:
                      serverless: true
                      catalog: main
                      target: hr
                      ingestion_definition:
                        connection_name: wd
                        table_configuration: {scd_type: SCD_TYPE_2, primary_keys: '${var.keys}', row_filter: a > 1}
                        objects:
                          - report:
                              source_url: https://wd.example/acme/isu/All%20Workers?format=json
                              options: {http: {max-retries: 1}, hash-columns: [a, b]}
                              table_configuration:
                                row_filter: a > 2
                                workday_report_parameters:
                                  incremental: true
                                  report_parameters:
                                    - {key: From, value: 'date_sub(current_date(), 7)'}
                                    - {key: Country, value: NO}
                """);
        write(
                "p.yml",
                """
                include: resources/*.yml
                variables: {keys: {type: complex, default: [Worker, Position]}}
                connections: {wd: {password: '${env:SECRET}', http.max-retries: 9}}
                warehouses: {main: data/dw.duckdb}
                """);

        PipelineFile file = read(null, Map.of());

        assertThat(file.passedOver())
                .containsExactly(
                        "jobs", "the pipeline notebooks (no Workday report)", "serverless");
        Report workers = file.reports().get(1);
        assertThat(summary(workers))
                .endsWith(
                        "main hr.All Workers [Worker, Position] [] true {From={ date_sub(current_date(), 7) }, Country=NO}");
        assertThat(workers.place()).hasToString("resources/hr.yml, line 13");
        assertThat(workers.table().rowFilter().value()).isEqualTo("a > 2");
        assertThat(values(workers.connectionOptions()))
                .containsOnly(entry("password", "${env:SECRET}"), entry("http.max-retries", "9"));
        assertThat(values(workers.options()))
                .containsOnly(entry("http.max-retries", "1"), entry("hash-columns", "a;b"));
        assertThat(WarehouseAddress.urlOf(workers.warehouse().address()))
                .isEqualTo("jdbc:duckdb:" + folder.resolve("data/dw.duckdb"));
    }

    private static String tenfold(String line, String reference) {
        return IntStream.rangeClosed(1, 12)
                .mapToObj(i -> line.formatted(i, reference.formatted(i - 1).repeat(10)))
                .collect(joining());
    }

    private static Arguments typed(String name, String text) {
        return Arguments.of(name, text.getBytes(UTF_8));
    }

    private String destination(String target, Map<String, String> variables) {
        Report.QualifiedName destination = read(target, variables).reports().get(0).destination();
        return destination.catalog() + " " + destination;
    }

    private Report only(String text) {
        write("p.yml", text);
        return read(null, Map.of()).reports().get(0);
    }

    private PipelineFile read(String target, Map<String, String> variables) {
        return PipelineFile.read(
                new Surroundings(environment, folder, Clock.systemUTC()),
                Path.of("p.yml"),
                target,
                variables);
    }

    private static String summary(Report report) {
        return Stream.of(
                        report.url(),
                        report.destination().catalog(),
                        report.destination(),
                        report.table().primaryKeys(),
                        report.table().sequenceBy(),
                        report.table().history(),
                        values(report.parameters()))
                .map(String::valueOf)
                .collect(joining(" "));
    }

    private static Map<String, String> values(Map<String, Setting> settings) {
        Map<String, String> values = new LinkedHashMap<>();
        settings.forEach((key, setting) -> values.put(key, setting.value()));
        return values;
    }

    @Test
    void bytesAndEscapesThatAreNoTextAreRefused() {
        write("p.yml", CLEAN.replace("Line_ID", "Größe").getBytes(StandardCharsets.ISO_8859_1));
        assertThatThrownBy(() -> read(null, Map.of()))
                .hasMessageContaining("p.yml, line 17: This is not valid UTF-8");
        write("p.yml", CLEAN.getBytes(StandardCharsets.UTF_16LE));
        assertThatThrownBy(() -> read(null, Map.of())).hasMessageContainingAll("p.yml", "UTF-8");
        assertThatThrownBy(() -> only(CLEAN.replace("'2025-01-31'", "\"k\\ud83d\"")))
                .hasMessageContaining("line 22: This escape is half of a character");
        assertThat(
                        only(CLEAN.replace("'2025-01-31'", "\"k\\ud83d\\ude00\""))
                                .parameters()
                                .get("To")
                                .value())
                .isEqualTo("k\uD83D\uDE00");
        assertThatThrownBy(() -> read(null, Map.of("area", "k\uFFFD")))
                .hasMessageContaining("--var: The value is not valid text");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "!hunter",
                "!hunter%20",
                "!hunter%0a [a]",
                "!hunter%20 {a: b}",
                "!hunter!2",
                "\"hunter\\UFFFFFFFF\"",
                "\"hunter\\U00110000\""
            })
    void aValueThatYamlTakesForATagOrAnEscapeIsPlacedAndNotQuoted(String value) {
        assertThatThrownBy(() -> only("a: b\npassword: " + value + "\n\nc: d\n"))
                .isInstanceOf(ExplainedException.class)
                .hasMessageContainingAll("p.yml, line 2: ", "single quotes")
                .hasMessageNotContaining("hunter");
    }

    @Test
    void newKindsOfResourcesAndKeysArePassedOver() {
        String kinds =
                Stream.of(
                                "genie_spaces",
                                "instance_pools",
                                "job_runs",
                                "secrets",
                                "postgres_roles",
                                "vector_search_indexes",
                                "kind_of_next_year")
                        .map(kind -> "  " + kind + ": {x: {name: y}}\n")
                        .collect(joining());
        write(
                "p.yml",
                CLEAN.replace(
                                "      name: finance\n",
                                "      cascade_on_destroy: false\n      parameters: {a: b}\n      serverless_compute_id: c\n")
                        + kinds);
        assertThat(read(null, Map.of()).passedOver())
                .contains("genie_spaces", "kind_of_next_year", "cascade_on_destroy");

        for (String slip : List.of("pipeline", "piplines", "connections")) {
            assertThatThrownBy(() -> only(CLEAN + "  " + slip + ": {x: {name: y}}\n"))
                    .hasMessageContaining("Unknown key " + slip);
        }
    }

    @Test
    void aWorkspaceValueCanBeGiven() {
        write(
                "p.yml",
                CLEAN.replace("default: fin", "default: ${workspace.current_user.short_name}"));
        assertThatThrownBy(() -> read(null, Map.of()))
                .hasMessageContaining("pass --var workspace.current_user.short_name=VALUE");
        assertThat(destination(null, Map.of("workspace.current_user.short_name", "etl")))
                .isEqualTo("main etl.journal");
    }

    @Test
    void presetsAndModePrefixTheSchemasThatTheBundleDefines() {
        String targets =
                """
          schemas:
            fin: {catalog_name: main, name: fin}
        targets:
          dev: {mode: development}
          test: {mode: development, presets: {name_prefix: '[Test ${bundle.target}] '}}
          plain: {presets: {name_prefix: qa_}}
          prod: {mode: production}
        """;
        for (String schema : List.of("${resources.schemas.fin.name}", "fin")) {
            write("p.yml", CLEAN.replace("${var.area}", schema) + targets);
            assertThat(destination("dev", Map.of("workspace.current_user.short_name", "Etl.Bot")))
                    .isEqualTo("main dev_etl_bot_fin.journal");
            assertThat(destination("test", Map.of())).isEqualTo("main test_test_fin.journal");
            assertThat(destination("plain", Map.of())).isEqualTo("main qafin.journal");
            assertThat(destination("prod", Map.of())).isEqualTo("main fin.journal");
        }
        write("p.yml", CLEAN + targets + "experimental: {skip_name_prefix_for_schema: true}\n");
        assertThat(destination("dev", Map.of())).isEqualTo("main fin.journal");
        write("p.yml", CLEAN + targets);
        assertThat(destination("dev", Map.of("area", "hr")))
                .as("a schema that is no resource")
                .isEqualTo("main hr.journal");
    }

    private void write(String name, String text) {
        write(name, text.getBytes(UTF_8));
    }

    private void write(String name, byte[] bytes) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.write(folder.resolve(name), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
