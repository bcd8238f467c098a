package io.github.flinkworkday.cli.console;

import org.junit.jupiter.api.Test;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class OutputTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private Instant now = Instant.EPOCH;

    @Test
    void tableAlignsNumbersAndShowsControlCharacters() {
        assertThat(print(OutputFormat.TABLE))
                .isEqualTo(
                        """
                text              n  list
                -------------  ----  -----
                a,"b"\\n\\x1b[K  1000  [1,2]
                               NULL  NULL
                """);
    }

    @Test
    void csvTellsEmptyTextFromNull() {
        assertThat(print(OutputFormat.CSV))
                .isEqualTo("text,n,list\n\"a,\"\"b\"\"\n\033[K\",1000,\"[1,2]\"\n\"\",,\n");
    }

    @Test
    void jsonIsAnObjectALine() {
        assertThat(print(OutputFormat.JSON))
                .isEqualTo(
                        """
                {"text":"a,\\"b\\"\\n\\u001B[K","n":1000,"list":[1,2]}
                {"text":"","n":null,"list":null}
                """);
    }

    @Test
    void aLogGetsAPlainLineWithItsTimeNowAndThen() {
        Console console = new Console(out, err, 0);
        console.stampLines(() -> now);
        ConsoleListener listener = new ConsoleListener(console, () -> now, true);
        listener.started("fin.journal");
        for (int second = 1; second <= 25; second++) {
            now = now.plusSeconds(1);
            listener.progress("fin.journal", second / 120.0, second, second * 1000);
        }
        assertThat(err)
                .hasToString(
                        "1970-01-01T00:00:15Z fin.journal: 12%, 15 windows, 15,000 rows, 1 min 45 s left\n");
    }

    @Test
    void aTerminalShowsEachRunningTableAndTheWholeBelowAnyWarning() {
        ConsoleListener listener = new ConsoleListener(new Console(out, err, 100), () -> now, true);
        listener.began(3);
        listener.started("a");
        listener.started("b");
        now = now.plusSeconds(4);
        listener.progress("a", 0.5, 1, 10);
        err.getBuffer().setLength(0);

        listener.warning("b", "Careful.");
        assertThat(err)
                .hasToString(
                        "\r\033[K\033[A\r\033[K\033[A\r\033[K"
                                + """
        Warning: b: Careful.
        a [##########..........] 50%, 1 window, 10 rows, 4 s left
        b [....................] 0%, 0 windows, 0 rows, 4 s so far
        0 of 3 tables ended, 2 running, 4 s so far""");
    }

    private String print(OutputFormat format) {
        try (ResultWriter writer =
                format.open(new Console(out, err, 0), List.of("text", "n", "list"))) {
            writer.write(List.of("a,\"b\"\n\033[K", new BigDecimal("1E+3"), new int[] {1, 2}));
            writer.write(Arrays.asList("", null, null));
        }
        return out.toString();
    }

    @Test
    void aSpreadsheetRunsAndConvertsNoText() {
        List<Object> values =
                Arrays.asList(
                        "=1+1",
                        "00420",
                        "a\"b",
                        "-1\n@x",
                        "x".repeat(256),
                        new BigDecimal("-12.50"),
                        new BigDecimal("12345678901234567.89"),
                        LocalDate.of(2025, 1, 5),
                        null);
        try (ResultWriter writer =
                OutputFormat.EXCEL.open(new Console(out, err, 0), List.of("@name"))) {
            values.forEach(value -> writer.write(Collections.singletonList(value)));
        }
        assertThat(out.toString().replace('"', '^'))
                .isEqualTo(
                        String.join(
                                "\n",
                                "\uFEFF^=^^@name^^^",
                                "^=^^=1+1^^^",
                                "^=^^00420^^^",
                                "^=^^a^^^^b^^^",
                                "^'-1\n@x^",
                                "x".repeat(256),
                                "-12.50",
                                "^=^^12345678901234567.89^^^",
                                "2025-01-05",
                                "",
                                ""));
    }
}
