package io.github.flinkworkday.benchmarks.result;

import java.util.List;
import java.util.Locale;

/** Figures as a Markdown table. */
public final class Table {
    private static final String HEADER =
            """
            | Work | Took | Baseline | Took | Ratio | Load |
            |---|--:|---|--:|---|--:|
            """;

    private Table() {}

    public static String of(List<Figure> figures) {
        StringBuilder table = new StringBuilder(HEADER);
        for (Figure figure : figures) {
            table.append(
                    String.format(
                            Locale.ROOT,
                            "| %s | %s | %s | %s | %s | %.1f |\n",
                            figure.work(),
                            figure.cost(),
                            figure.baseline(),
                            figure.baselineCost(),
                            figure.ratio() + verdict(figure),
                            figure.load()));
        }
        return table.toString();
    }

    /** The page with these figures in place of its table of results. */
    public static String replaceIn(String page, List<Figure> figures) {
        int start = page.indexOf(HEADER);
        if (start < 0) {
            throw new IllegalArgumentException("The page has no table that starts with\n" + HEADER);
        }
        int end = page.indexOf("\n\n", start);
        return page.substring(0, start) + of(figures) + (end < 0 ? "" : page.substring(end + 1));
    }

    private static String verdict(Figure figure) {
        if (figure.allowance().isEmpty()) {
            return "";
        }
        return " (" + figure.target() + (figure.missed() ? ", **missed**)" : ", met)");
    }
}
