package io.github.flinkworkday.cli.pipeline;

/** What the options of {@code run} ask of every report. */
public record RunSettings(
        Period period, boolean sweep, boolean fullRefresh, boolean allowDeletes, boolean dryRun) {}
