package io.github.flinkworkday.pipeline.nights;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the pipeline file says of the report tonight, and so which rows it asks for. */
final class ReportFile {
    /** An edit that a person makes. */
    enum Edit {
        EARLIER_START,
        PROMPT,
        OWNER,
        COLUMN,
        DECIMALS,
        KEY,
        FILTER,
        NO_FILTER,
        HISTORY
    }

    private final Kind kind;
    private final LocalDate firstStart;
    private final Set<Edit> made = EnumSet.noneOf(Edit.class);
    private final Set<String> answers = new LinkedHashSet<>();

    ReportFile(Kind kind, LocalDate firstStart) {
        this.kind = kind;
        this.firstStart = firstStart;
    }

    /** Makes an edit, and gives the last of the days that it makes the next run read. */
    LocalDate make(Edit edit) {
        made.add(edit);
        return switch (edit) {
            case EARLIER_START -> kind.hasRange() ? firstStart.minusDays(1) : LocalDate.MIN;
            case KEY -> kind == Kind.KEYLESS ? LocalDate.MIN : LocalDate.MAX;
            case PROMPT, OWNER, COLUMN, FILTER, NO_FILTER -> LocalDate.MAX;
            case DECIMALS, HISTORY -> LocalDate.MIN;
        };
    }

    /** Sets the option that a command has asked for. False if it asked for none that is new. */
    boolean answer(String messages) {
        return (messages.contains("Set deletes.purged") && answers.add("deletes.purged: keep"))
                || (messages.contains("Set deletes.sweep-range")
                        && answers.add("deletes.sweep-range: all"))
                || (messages.contains("erase needs hash-secret")
                        && answers.add("hash-secret: pepper"));
    }

    boolean asksFor(Line line, LocalDate today) {
        boolean inRange =
                !line.day().isBefore(start()) && (kind == Kind.QUERY || !line.day().isAfter(today));
        return (inRange || !kind.hasRange())
                && (!made.contains(Edit.PROMPT) || line.ledger().equals("Actuals"));
    }

    boolean rejects(Line line) {
        return filters() && line.amount() == Line.FILTERED_AMOUNT;
    }

    Line asLoaded(Line line) {
        return made.contains(Edit.COLUMN) ? line : line.withoutMemo();
    }

    /** The lines of the report's {@code table_configuration} and {@code options}. */
    String[] lines() {
        List<String> lines = new ArrayList<>(answers);
        lines.add(
                "column.Amount.type: "
                        + (made.contains(Edit.DECIMALS) ? "DECIMAL(22, 4)" : "DECIMAL(20, 2)"));
        if (kind != Kind.KEYLESS) {
            lines.add(
                    "primary_keys: " + (made.contains(Edit.KEY) ? "[Line_ID, Person]" : "Line_ID"));
            lines.add("scd_type: " + (made.contains(Edit.HISTORY) ? 2 : 1));
        }
        if (!made.contains(Edit.COLUMN)) {
            lines.add("exclude_columns: Memo");
        }
        if (filters()) {
            lines.add("row_filter: Amount <> " + Line.FILTERED_AMOUNT);
        }
        if (kind.isDated()) {
            lines.add("sequence_by: Posted");
        }
        lines.addAll(requestLines());
        return lines.toArray(String[]::new);
    }

    /** The part that depends on how Workday is asked. */
    private List<String> requestLines() {
        List<String> lines = new ArrayList<>();
        List<String> prompts = new ArrayList<>();
        if (kind == Kind.PARTITIONED) {
            lines.add("partition.on_day.prompt: On");
            lines.add("partition.on_day.from: " + start());
            lines.add("partition.on_day.every: day");
        } else if (kind == Kind.QUERY) {
            lines.add("cursor.start: coalesce(current_offset(), date(\"" + start() + "\"))");
        } else if (kind != Kind.SNAPSHOT) {
            prompts.add("From: '{ coalesce(current_offset(), date(\"" + start() + "\")) }'");
            prompts.add("To: '{ current_date() }'");
        }
        if (made.contains(Edit.PROMPT)) {
            prompts.add("Ledger: Actuals");
        }
        if (!prompts.isEmpty()) {
            lines.add(
                    "workday_report_parameters:\n  parameters:\n"
                            + String.join("\n", prompts).indent(4));
        }
        return lines;
    }

    private LocalDate start() {
        return made.contains(Edit.EARLIER_START) ? firstStart.minusDays(30) : firstStart;
    }

    private boolean filters() {
        return made.contains(Edit.FILTER) && !made.contains(Edit.NO_FILTER);
    }
}
