package io.github.flinkworkday.simulator;

import java.util.List;

/** All rows of one run of a query, under the names that it selects, from which pages are cut. */
record WqlResult(Layout layout, List<ReportRow> rows) {}
