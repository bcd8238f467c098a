package io.github.flinkworkday.benchmarks.result;

import java.util.List;
import java.util.Locale;

/** Figures as an SVG: a pair of bars for each, on a scale of its own. */
public final class Chart {
    private static final int WIDTH = 960;
    private static final int MARGIN = 16;
    private static final int LEGEND = 32;
    private static final int TOP = 56;
    private static final int ROW_HEIGHT = 44;
    private static final int BAR_HEIGHT = 13;
    private static final int BARS_LEFT = 440;
    private static final int BARS_WIDTH = 260;
    private static final String OURS = "#1f6fb2";
    private static final String MISSED = "#c2570c";
    private static final String BASELINE = "#b4bac2";
    private static final String INK = "#1f2328";
    private static final String FAINT = "#59636e";

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    public static String of(List<Figure> figures) {
        Chart chart = new Chart();
        int height = TOP + figures.size() * ROW_HEIGHT + MARGIN / 2;
        chart.add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='Helvetica, Arial, sans-serif' font-size='13'>",
                WIDTH, height);
        chart.add("<title>Each benchmark beside its baseline</title>");
        chart.box(0, 0, WIDTH, height, "#ffffff");
        chart.legend();
        if (figures.stream().anyMatch(figure -> figure.allowance().isPresent())) {
            chart.legendOfTargets();
        }
        for (int row = 0; row < figures.size(); row++) {
            chart.row(figures.get(row), TOP + row * ROW_HEIGHT);
        }
        chart.add("</svg>");
        return chart.svg.toString();
    }

    private void legend() {

        text(MARGIN, LEGEND, INK, "Shorter is better. Each pair of bars has its own scale.");
        key(BARS_LEFT, LEGEND, OURS, "flink-workday");
        key(BARS_LEFT + 125, LEGEND, BASELINE, "baseline");
    }

    private void legendOfTargets() {
        key(BARS_LEFT + 220, LEGEND, MISSED, "target missed");
        box(BARS_LEFT + 350, LEGEND - 14, 2, BAR_HEIGHT + 6, INK);
        text(BARS_LEFT + 360, LEGEND, INK, "target");
    }

    private void key(int x, int y, String color, String label) {
        box(x, y - 11, BAR_HEIGHT, BAR_HEIGHT, color);
        text(x + BAR_HEIGHT + 6, y, INK, label);
    }

    private void row(Figure figure, int top) {
        double ours = figure.cost().amount();
        double theirs = figure.baselineCost().amount();
        double scale = BARS_WIDTH / Math.max(Math.max(ours, theirs), figure.allowance().orElse(0));
        int first = top + 7;
        int second = first + BAR_HEIGHT + 4;
        int values = BARS_LEFT + BARS_WIDTH + 12;
        box(MARGIN, top, WIDTH - 2 * MARGIN, 1, "#e3e6ea");
        text(MARGIN, first + 11, INK, figure.work());
        text(MARGIN, second + 11, FAINT, figure.baseline());
        box(BARS_LEFT, first, ours * scale, BAR_HEIGHT, figure.missed() ? MISSED : OURS);
        box(BARS_LEFT, second, theirs * scale, BAR_HEIGHT, BASELINE);
        figure.allowance()
                .ifPresent(
                        most -> box(BARS_LEFT + most * scale, first - 3, 2, BAR_HEIGHT + 6, INK));
        text(values, first + 11, INK, figure.cost().toString());
        text(values, second + 11, FAINT, figure.baselineCost().toString());
        text(values + 120, first + 11, figure.missed() ? MISSED : INK, figure.ratio());
    }

    private void box(double x, int y, double width, int height, String color) {
        add(
                "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>",
                x, y, width, height, color);
    }

    private void text(int x, int y, String color, String markdown) {
        String plain = markdown.replace("`", "").replace("&", "&amp;").replace("<", "&lt;");
        add("<text x='%d' y='%d' fill='%s'>%s</text>", x, y, color, plain);
    }

    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
