package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.protocol.wql.WqlText;

import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Any text is a query that means the same when it is written again, or is refused in the
 * connector's own words.
 */
public final class QueryTarget {
    private static final String CONDITION = "added = 1";

    private QueryTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        WqlText.text(text)
                .ifPresent(
                        literal ->
                                requireStable(
                                        WqlQuery.of("s", List.of("a")).where("a = " + literal)));
        WqlQuery query;
        try {
            query = WqlQuery.parse(text);
        } catch (WorkdayException refusal) {
            if (refusal.getKind() != WorkdayException.Kind.SETTINGS) {
                throw refusal;
            }
            return;
        }
        if (query.takesConditions()) {
            // Nothing in the query may swallow or escape what is added to it.
            requireStable(query.where(CONDITION));
        }
        requireStable(query);
    }

    private static void requireStable(WqlQuery query) {
        WqlQuery again = WqlQuery.parse(query.toString());
        if (!again.equals(query) || again.takesConditions() != query.takesConditions()) {
            throw new IllegalStateException(query + " reads back as " + again);
        }
    }
}
