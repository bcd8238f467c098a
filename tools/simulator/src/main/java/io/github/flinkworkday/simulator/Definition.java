package io.github.flinkworkday.simulator;

import java.util.List;

/** What a report is at one moment, apart from its rows, as WQL needs to know it. */
record Definition(
        Layout layout,
        List<String> key,
        List<Prompt> parameters,
        boolean effectiveDated,
        boolean entryDated) {}
