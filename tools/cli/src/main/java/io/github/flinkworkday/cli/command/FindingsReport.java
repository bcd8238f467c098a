package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.pipeline.check.Finding;
import io.github.flinkworkday.pipeline.error.Wording;

import org.apache.commons.text.WordUtils;

import java.util.List;
import java.util.stream.Stream;

/** What {@code check} has found, for people: the failures, then the warnings, then the sums. */
final class FindingsReport {
    private static final int WIDTH = 100;
    private static final String INDENT = "    ";

    private FindingsReport() {}

    static void print(List<Finding> findings, Console console) {
        console.status(List.of());
        List<Finding> failures = withResult(findings, "failed");
        List<Finding> warnings = withResult(findings, "warning");
        for (Finding finding : Stream.concat(failures.stream(), warnings.stream()).toList()) {
            String detail =
                    WordUtils.wrap(
                            finding.detail().replaceAll("\\p{Cc}", " "),
                            WIDTH - INDENT.length(),
                            "\n" + INDENT,
                            /* wrapLongWords= */ false);
            console.out()
                    .print(
                            "%s: %s (%s)\n%s%s\n\n"
                                    .formatted(
                                            finding.result(),
                                            finding.table(),
                                            finding.check(),
                                            INDENT,
                                            detail));
        }
        long tables = findings.stream().map(Finding::table).distinct().count();
        console.out()
                .print(
                        "Checked %s: %s, %s. --format csv lists the %s too.\n"
                                .formatted(
                                        Wording.count(tables, "table"),
                                        Wording.count(failures.size(), "failure"),
                                        Wording.count(warnings.size(), "warning"),
                                        Wording.count(
                                                withResult(findings, "ok").size(),
                                                "passed check")));
    }

    private static List<Finding> withResult(List<Finding> findings, String result) {
        return findings.stream().filter(finding -> finding.result().equals(result)).toList();
    }
}
