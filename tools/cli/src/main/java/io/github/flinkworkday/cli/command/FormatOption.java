package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.OutputFormat;

import picocli.CommandLine.Option;

/** {@code --format}, for commands that print results. */
final class FormatOption {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description =
                    "How to print results: table (the default), csv for programs, excel for spreadsheets, or json for one object a line.")
    private OutputFormat format = OutputFormat.TABLE;

    OutputFormat get() {
        return format;
    }
}
