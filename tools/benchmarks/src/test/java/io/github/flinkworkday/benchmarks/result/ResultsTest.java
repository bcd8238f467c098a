package io.github.flinkworkday.benchmarks.result;

import io.github.flinkworkday.benchmarks.Release;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ResultsTest {
    private static Figure figure(double ours, double baseline, Target target) {
        return new Figure(
                "`a` < b & c", Cost.seconds(ours), "plain", Cost.seconds(baseline), target, 0.5);
    }

    @Test
    void aTargetIsJudgedBeforeRounding() {
        List<Figure> figures =
                List.of(
                        figure(10, 30, Target.speedAtLeast(3)),
                        figure(10, 29.999, Target.speedAtLeast(3)),
                        figure(12, 10, Target.costAtMost(1.2)),
                        figure(12.001, 10, Target.costAtMost(1.2)),
                        figure(12345, 10, Target.ANY_COST));

        assertThat(Table.of(figures).lines().skip(2))
                .containsExactly(
                        "| `a` < b & c | 10 s | plain | 30 s | 3 × as fast (≥ 3, met) | 0.5 |",
                        "| `a` < b & c | 10 s | plain | 30 s | 3 × as fast (≥ 3, **missed**) | 0.5 |",
                        "| `a` < b & c | 12 s | plain | 10 s | 1.2 × as much (≤ 1.2, met) | 0.5 |",
                        "| `a` < b & c | 12 s | plain | 10 s | 1.2 × as much (≤ 1.2, **missed**) | 0.5 |",
                        "| `a` < b & c | 12300 s | plain | 10 s | 1230 × as much | 0.5 |");
    }

    @Test
    void publishingReplacesOnlyTheRowsOfWhatWasMeasured(@TempDir Path home) throws Exception {
        Path page = Files.createDirectories(home.resolve("docs")).resolve("performance.md");
        Files.createDirectories(home.resolve("tools/benchmarks"));
        Files.writeString(page, Table.of(List.of()));
        Figure kept = figure(1, 2, Target.speedAtLeast(2));
        Figure old = figure(3, 4, Target.ANY_COST);
        Figure fresh = figure(5, 6, Target.ANY_COST);
        Figure besideRelease =
                Figure.of("work", Cost.seconds(1), Release.NAME, Cost.seconds(2), Target.ANY_COST);

        PublishedFigures.update(
                home,
                List.of("a", "b", "c"),
                Map.of("a", List.of(old), "b", List.of(kept), "c", List.of(old)));
        PublishedFigures.update(
                home, List.of("a", "b", "never run"), Map.of("a", List.of(fresh, besideRelease)));

        assertThat(page)
                .content(UTF_8)
                .isEqualTo(Table.of(List.of(fresh, figure(1, 2, Target.ANY_SPEED))));
    }

    @Test
    void onlyThePagesTableIsReplaced() {
        List<Figure> old = List.of(figure(1, 2, Target.ANY_SPEED), figure(3, 4, Target.ANY_SPEED));
        List<Figure> fresh = List.of(figure(5, 6, Target.ANY_SPEED));
        String page = "# Title\n\n%s\n| Another | table |\n";

        assertThat(Table.replaceIn(page.formatted(Table.of(old)), fresh))
                .isEqualTo(page.formatted(Table.of(fresh)));
        assertThatThrownBy(() -> Table.replaceIn(page, fresh)).hasMessageContaining("no table");
    }

    @Test
    void theChartIsWellFormedAndItsBarsAreToScale() throws Exception {
        String svg = Chart.of(List.of(figure(10, 40, Target.speedAtLeast(2))));
        Document chart =
                DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new InputSource(new StringReader(svg)));
        XPath path = XPathFactory.newInstance().newXPath();

        assertThat(path.evaluate("count(//text[. = 'a < b & c'])", chart)).isEqualTo("1");
        assertThat(path.evaluate("//rect[last() - 1]/@width div //rect[last() - 2]/@width", chart))
                .isEqualTo("4");
    }
}
