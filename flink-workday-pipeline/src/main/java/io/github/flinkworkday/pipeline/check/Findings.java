package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.error.ExitStatus;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What the checks of one table have found so far. */
final class Findings {
    private final String table;
    private final List<Finding> all = new ArrayList<>();

    Findings(String table) {
        this.table = table;
    }

    void ok(String check, String detail) {
        all.add(new Finding(table, check, "ok", detail, ExitStatus.DONE));
    }

    void warning(String check, String detail) {
        all.add(new Finding(table, check, "warning", detail, ExitStatus.DONE));
    }

    void failed(String check, String detail, ExitStatus status) {
        all.add(new Finding(table, check, "failed", detail, status));
    }

    /** In the order in which a run meets them, whichever was found first. */
    List<Finding> inOrder() {
        List<String> first = List.of("sign-in", "warehouse");
        return all.stream()
                .sorted(Comparator.comparing(finding -> -first.indexOf(finding.check())))
                .toList();
    }
}
