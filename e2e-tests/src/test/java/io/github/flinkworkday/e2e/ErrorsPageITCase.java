package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.e2e.support.Folders;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/** Someone who searches the page of errors for an error's words must find them. */
class ErrorsPageITCase {
    @Test
    void quotesOnlyMessagesThatExist() throws IOException {
        StringBuilder sources = new StringBuilder();
        for (String module :
                List.of(
                        Build.CONNECTOR,
                        Build.INCREMENTAL,
                        "flink-workday-store",
                        "flink-workday-lakehouse",
                        "flink-workday-pipeline",
                        "tools/cli")) {
            for (Path file : Folders.files(Docs.root().resolve(module + "/src/main/java"))) {
                sources.append(Files.readString(file).replaceAll("\"\\s*\\+\\s*\"", ""));
            }
        }
        String errors = Docs.page("docs/errors.md").split("\n## ")[0];
        Pattern quote = Pattern.compile("`([^`]+)`");
        List<String> fragments =
                errors.lines()
                        .filter(line -> line.startsWith("| `"))
                        .flatMap(row -> quote.matcher(row.split("\\|")[1]).results())
                        .flatMap(message -> Stream.of(message.group(1).split("…")))
                        .map(String::strip)
                        .toList();

        assertThat(fragments)
                .isNotEmpty()
                .filteredOn(words -> sources.indexOf(words) < 0)
                .isEmpty();
    }
}
