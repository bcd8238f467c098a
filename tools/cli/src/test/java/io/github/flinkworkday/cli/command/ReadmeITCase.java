package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class ReadmeITCase {
    @Test
    void aNewcomerGetsFromAUrlToACurrentTable(@TempDir Path folder) {
        try (Tenant tenant = Tenant.start()) {
            LocalDate last = LocalDate.now(ZoneOffset.UTC).minusDays(3);
            Report report =
                    tenant.addReport(
                            SampleReport.payrollJournal()
                                    .rows(100)
                                    .between(last.minusDays(40), last)
                                    .editable());
            String url =
                    report.url()
                            + Docs.page("README.md")
                                    .replaceFirst("(?s).*`(&Date_Start=.*?)`.*", "$1");
            Cli cli =
                    new Cli(folder)
                            .set("WORKDAY_USERNAME", tenant.signIn().username())
                            .set("WORKDAY_PASSWORD", tenant.signIn().password());

            for (String line : Docs.example("README.md", "own-report").lines().skip(1).toList()) {
                String[] redirected =
                        line.replace("bin/flink-workday ", "")
                                .replace("\"$URL\"", url)
                                .split(" > ");
                String out = cli.ok(words(redirected[0])).out();
                if (redirected.length > 1) {
                    cli.write(redirected[1], out);
                }
            }
            tenant.clearRequests();
            cli.ok("run", "pipeline.yml");

            assertThat(folder.resolve("warehouse.duckdb")).exists();
            assertThat(tenant.requests())
                    .filteredOn(request -> !request.isSchema())
                    .singleElement()
                    .satisfies(
                            request ->
                                    assertThat(request.date("Date_Start"))
                                            .isAfter(last.minusDays(10)));
        }
    }

    @Test
    void everyLinkLeadsToAPageOrAHeading() throws IOException {
        try (Stream<Path> docs = Files.list(Docs.root().resolve("docs"))) {
            for (Path page :
                    Stream.concat(
                                    Stream.of(Docs.root().resolve("README.md")),
                                    docs.filter(file -> file.toString().endsWith(".md")))
                            .toList()) {
                for (Matcher link =
                                Pattern.compile("]\\((?!http)([^)#]*)#?([^)]*)\\)")
                                        .matcher(Files.readString(page));
                        link.find(); ) {
                    Path target =
                            link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    assertThat(target).as("linked from %s", page).exists();
                    if (!link.group(2).isEmpty()) {
                        assertThat(
                                        Files.readAllLines(target).stream()
                                                .filter(line -> line.startsWith("#"))
                                                .map(
                                                        line ->
                                                                line.toLowerCase(Locale.ROOT)
                                                                        .replaceAll("[^\\w -]", "")
                                                                        .strip()
                                                                        .replace(' ', '-')))
                                .as("headings of %s, linked from %s", target, page)
                                .contains(link.group(2));
                    }
                }
            }
        }
    }

    /** Splits a command as a shell would, as far as single quotes go. */
    private static String[] words(String command) {
        return Pattern.compile("'([^']*)'|\\S+")
                .matcher(command)
                .results()
                .map(word -> word.group(1) != null ? word.group(1) : word.group())
                .toArray(String[]::new);
    }
}
