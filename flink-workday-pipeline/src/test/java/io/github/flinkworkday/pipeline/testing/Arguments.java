package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.status.Webhook;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the options of one command come to. */
final class Arguments {
    String file = "p.yml";
    String url;
    String target;
    String warehouse;
    final List<String> tables = new ArrayList<>();
    LocalDate today;
    String from;
    String to;
    final Map<String, List<String>> partitions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    boolean sweep;
    boolean fullRefresh;
    boolean allowDeletes;
    boolean dryRun;
    int rowWeight = 1;
    int jobsAtOnce = SharedCluster.SLOTS;
    Webhook webhook;
    String metricsFile;

    Arguments(Option... options) {
        for (Option option : options) {
            option.effect.accept(this);
        }
    }

    Period period() {
        return new Period(today, from, to, partitions);
    }

    RunSettings runSettings() {
        return new RunSettings(period(), sweep, fullRefresh, allowDeletes, dryRun);
    }
}
