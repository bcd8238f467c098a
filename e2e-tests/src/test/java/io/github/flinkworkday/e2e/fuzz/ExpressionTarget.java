package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.connector.update.expression.ExpressionContext;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.connector.update.expression.Template;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Any text is an expression with a value, or is refused in the connector's own words. */
public final class ExpressionTarget {
    private static final Instant NOW = Instant.parse("2026-03-08T10:30:00Z");
    private static final ZoneId ZONE = ZoneId.of("America/Los_Angeles");
    private static final List<ExpressionContext> SCOPES =
            List.of(
                    new ExpressionContext(NOW, ZONE, null),
                    new ExpressionContext(NOW, ZONE, Point.of(NOW)),
                    new ExpressionContext(NOW, ZONE, Point.of(LocalDate.of(9999, 12, 31))));

    private ExpressionTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        for (ExpressionContext scope : SCOPES) {
            allowingRefusal(() -> Expression.parse("cursor.start", text).evaluate(scope));
            allowingRefusal(() -> new Template("prompt.Day", text).render(scope));
        }
    }

    private static void allowingRefusal(Runnable step) {
        try {
            step.run();
        } catch (WorkdayException refusal) {
            if (refusal.getKind() != WorkdayException.Kind.SETTINGS) {
                throw refusal;
            }
        }
    }
}
