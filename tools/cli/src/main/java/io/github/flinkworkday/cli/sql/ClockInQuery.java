package io.github.flinkworkday.cli.sql;

import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the clock where it decides which rows a query over a polling table gives. Flink reads it
 * anew for each change, so a row does not leave as it ages, and its later correction or delete
 * misses what was written. A column that only goes to the sink does no harm.
 */
final class ClockInQuery {
    private static final Pattern CLOCK =
            Pattern.compile(
                    "\\b(CURRENT_(DATE|TIME|TIMESTAMP)|LOCALTIME(STAMP)?|NOW|UNIX_TIMESTAMP)\\(\\)");
    private static final Pattern TEXT = Pattern.compile("'[^']*'");
    private static final Pattern BEFORE_CONDITION =
            Pattern.compile("^.*?(\\b(where|condition)=\\[|$)", Pattern.DOTALL);

    private ClockInQuery() {}

    /** The function's name, as a query spells it. */
    static Optional<String> among(List<Transformation<?>> steps) {
        Set<Transformation<?>> beforeAShuffle =
                steps.stream()
                        .filter(PartitionTransformation.class::isInstance)
                        .flatMap(shuffle -> shuffle.getTransitivePredecessors().stream())
                        .collect(Collectors.toSet());
        for (Transformation<?> step : steps) {
            String work = TEXT.matcher(String.valueOf(step.getDescription())).replaceAll("");
            Matcher clock =
                    CLOCK.matcher(
                            beforeAShuffle.contains(step)
                                    ? work
                                    : BEFORE_CONDITION.matcher(work).replaceFirst(""));
            if (clock.find()
                    && step.getTransitivePredecessors().stream()
                            .anyMatch(ClockInQuery::isOfAPollingTable)) {
                return Optional.of(clock.group(1));
            }
        }
        return Optional.empty();
    }

    private static boolean isOfAPollingTable(Transformation<?> step) {
        return String.valueOf(step.getUid()).startsWith("workday:");
    }
}
