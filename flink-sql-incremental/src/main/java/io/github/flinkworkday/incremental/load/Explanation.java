package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.analysis.BaseTable;
import io.github.flinkworkday.incremental.analysis.Grouping;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.run.Way;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

import static java.util.stream.Collectors.joining;

/** What a load does when one of the tables under it has changed. */
@Internal
public final class Explanation {
    public final String source;
    public final String way;
    public final String detail;

    private Explanation(String source, String way, String detail) {
        this.source = source;
        this.way = way;
        this.detail = detail;
    }

    static List<Explanation> of(LoadDefinition load, LoadAnalysis analysis) {
        if (analysis.follows()) {
            Optional<String> always = analysis.plans.whyAlwaysWhole();
            return analysis.baseTables().stream()
                    .map(table -> of(table, always))
                    .collect(Collectors.toList());
        }
        return load.feeds.stream().map(feed -> of(load, feed)).collect(Collectors.toList());
    }

    private static Explanation of(BaseTable table, Optional<String> alwaysWhole) {
        Optional<String> obstacle = alwaysWhole.or(table::obstacle);
        if (obstacle.isPresent()) {
            return new Explanation(table.name, Way.WHOLE, obstacle.get());
        }
        String columns =
                table.groupings.stream()
                        .map(Grouping::toString)
                        .distinct()
                        .collect(joining(" and "));
        return new Explanation(table.name, Way.GROUPS, "by " + columns);
    }

    private static Explanation of(LoadDefinition load, Feed feed) {
        String past = "the rows past the mark of " + feed.cursor;
        if (load.namesItsChanges()) {
            return new Explanation(
                    feed.changes.toString(),
                    Way.GROUPS,
                    "by (" + String.join(", ", load.group) + "), as named by " + past);
        }
        return new Explanation(feed.source.toString(), Way.CURSOR, past);
    }
}
