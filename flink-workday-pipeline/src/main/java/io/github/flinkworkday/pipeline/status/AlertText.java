package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.state.Fault;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * An alert as JSON: {@code text} for Slack and its like, and {@code tables} for programs. Of a
 * failure it has only the {@link Fault}.
 */
final class AlertText {
    private static final int MOST_BYTES = 16_000;
    private static final int MOST_TABLES = 30;

    private AlertText() {}

    /** Names as many of the changed tables as fit, the recovered ones last, and counts the rest. */
    static String json(List<TableStatus> changed, List<TableStatus> all) {
        List<TableStatus> ordered =
                changed.stream().sorted(Comparator.comparing(AlertText::isOk)).toList();
        for (int named = Math.min(ordered.size(), MOST_TABLES); ; named--) {
            String json = json(ordered.subList(0, named), ordered.size() - named, all);
            if (json.getBytes(UTF_8).length <= MOST_BYTES) {
                return json;
            }
        }
    }

    private static String json(List<TableStatus> named, int more, List<TableStatus> all) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("text", forPeople(named, more, all));
            json.writeArrayFieldStart("tables");
            for (TableStatus status : named) {
                write(status, json);
            }
            json.writeEndArray();
            json.writeNumberField("more_tables", more);
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(TableStatus status, JsonGenerator json) throws IOException {
        Optional<Trouble> trouble = Optional.ofNullable(status.trouble());
        Optional<Fault> fault = trouble.map(Trouble::fault);
        json.writeStartObject();
        json.writeStringField("table", status.table().name());
        json.writeStringField("state", status.state().toString());
        json.writeStringField("last_success", Objects.toString(status.lastSuccess(), null));
        json.writeStringField("last_attempt", Objects.toString(status.lastAttempt(), null));
        json.writeStringField("mark", Objects.toString(status.mark(), null));
        json.writeStringField("error", trouble.map(Trouble::summary).orElse(null));
        json.writeStringField("error_kind", fault.map(Fault::kind).orElse(null));
        json.writeStringField("column", fault.map(Fault::column).orElse(null));
        json.writeStringField("run_id", trouble.map(Trouble::runId).orElse(null));
        json.writeEndObject();
    }

    private static String forPeople(List<TableStatus> named, int more, List<TableStatus> all) {
        long fine = all.stream().filter(AlertText::isOk).count();
        String text =
                "flink-workday: %d of %s ok.\n".formatted(fine, Wording.count(all.size(), "table"))
                        + named.stream().map(AlertText::line).collect(joining("\n"))
                        + (more > 0 ? "\nAnd " + more + " more. See flink-workday status." : "");
        // Slack would read <!channel> or <url|label> in a name as markup.
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private static String line(TableStatus status) {
        String since =
                status.lastSuccess() == null
                        ? ""
                        : " Last success: "
                                + status.lastSuccess().truncatedTo(ChronoUnit.SECONDS)
                                + ".";
        String why = status.trouble() == null ? "" : " " + status.trouble().summary();
        return status.table().name()
                + switch (status.state()) {
                    case OK -> " has recovered.";
                    case NEVER -> " has never been loaded.";
                    case STALE -> " is stale." + since + why;
                    case UNKNOWN -> " is in an unknown state." + since + why;
                    case FAILED ->
                            (status.overdue() ? " has failed, and is stale." : " has failed.")
                                    + since
                                    + why;
                };
    }

    private static boolean isOk(TableStatus status) {
        return status.state() == TableStatus.State.OK;
    }
}
