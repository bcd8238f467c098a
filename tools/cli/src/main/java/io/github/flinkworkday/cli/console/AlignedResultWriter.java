package io.github.flinkworkday.cli.console;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Aligned columns for people. Widths follow the rows seen up to each flush and only grow, so a
 * result of any length is printed as it comes. No value is cut.
 */
final class AlignedResultWriter implements ResultWriter {
    private static final int MOST_ROWS_HELD = 1000;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private final PrintWriter out;
    private final List<String> header;
    private final int[] widths;
    private final boolean[] numeric;
    private final List<List<String>> held = new ArrayList<>();
    private boolean headerPrinted;

    AlignedResultWriter(PrintWriter out, List<String> columns) {
        this.out = out;
        this.widths = new int[columns.size()];
        this.numeric = new boolean[columns.size()];
        this.header = cellsOf(columns);
    }

    @Override
    public void write(List<?> values) {
        held.add(cellsOf(values));
        if (held.size() == MOST_ROWS_HELD) {
            flush();
        }
    }

    @Override
    public boolean flush() {
        if (!headerPrinted) {
            print(header);
            print(Arrays.stream(widths).mapToObj("-"::repeat).toList());
            headerPrinted = true;
        }
        held.forEach(this::print);
        held.clear();
        return !out.checkError();
    }

    private List<String> cellsOf(List<?> values) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < widths.length; i++) {
            Object value = values.get(i);
            String cell = value == null ? "NULL" : visible(ValueText.text(value));
            numeric[i] |= value instanceof Number;
            widths[i] = Math.max(widths[i], widthOf(cell));
            cells.add(cell);
        }
        return cells;
    }

    private void print(List<String> cells) {
        StringJoiner line = new StringJoiner("  ");
        for (int i = 0; i < widths.length; i++) {
            String padding = " ".repeat(widths[i] - widthOf(cells.get(i)));
            line.add(numeric[i] ? padding + cells.get(i) : cells.get(i) + padding);
        }
        out.print(line.toString().stripTrailing() + "\n");
    }

    private static int widthOf(String text) {
        return text.codePoints().map(c -> Character.isIdeographic(c) ? 2 : 1).sum();
    }

    /** Control characters would break the layout or steer the terminal. */
    private static String visible(String text) {
        return CONTROL.matcher(text)
                .replaceAll(c -> Matcher.quoteReplacement(escape(c.group().charAt(0))));
    }

    private static String escape(char control) {
        return switch (control) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format("\\x%02x", (int) control);
        };
    }
}
