package io.github.flinkworkday.simulator;

import java.util.List;
import java.util.Set;

/** All that decides how rows look on the wire. */
record Layout(
        String report,
        Format format,
        List<Column> columns,
        Set<String> hiddenColumns,
        Set<Quirk> quirks) {
    boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    static String namespace(String report) {
        return "urn:com.workday.report/" + report.replaceAll("[^\\w.-]", "_");
    }
}
