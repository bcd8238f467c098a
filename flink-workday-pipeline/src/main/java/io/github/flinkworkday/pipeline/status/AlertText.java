package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.error.Wording;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import org.apache.commons.lang3.StringUtils;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;

import static java.util.stream.Collectors.joining;

/** An alert as JSON: {@code text} for Slack and its like, and {@code tables} for programs. */
final class AlertText {
    private static final int MOST_LINES = 30;
    private static final int LONGEST_ERROR = 500;

    private AlertText() {}

    static String json(List<TableStatus> changed, List<TableStatus> all) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("text", forPeople(changed, all));
            json.writeArrayFieldStart("tables");
            for (TableStatus status : changed) {
                json.writeStartObject();
                json.writeStringField("table", status.table().name());
                json.writeStringField("state", status.state().toString());
                json.writeStringField("last_success", Objects.toString(status.lastSuccess(), null));
                json.writeStringField("last_attempt", Objects.toString(status.lastAttempt(), null));
                json.writeStringField("mark", Objects.toString(status.mark(), null));
                json.writeStringField("error", status.error());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static String forPeople(List<TableStatus> changed, List<TableStatus> all) {
        long fine = all.stream().filter(status -> status.state() == TableStatus.State.OK).count();
        String text =
                "flink-workday: %d of %s ok.\n".formatted(fine, Wording.count(all.size(), "table"))
                        + changed.stream()
                                .limit(MOST_LINES)
                                .map(AlertText::line)
                                .collect(joining("\n"))
                        + (changed.size() > MOST_LINES
                                ? "\nAnd " + (changed.size() - MOST_LINES) + " more."
                                : "");
        // Slack would read <!channel> or <url|label> in an error's quoted text as markup.
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private static String line(TableStatus status) {
        String since =
                status.lastSuccess() == null
                        ? ""
                        : " Last success: "
                                + status.lastSuccess().truncatedTo(ChronoUnit.SECONDS)
                                + ".";
        return status.table().name()
                + switch (status.state()) {
                    case OK -> " has recovered.";
                    case NEVER -> " has never been loaded.";
                    case STALE -> " is stale." + since;
                    case FAILED ->
                            (status.overdue() ? " has failed, and is stale." : " has failed.")
                                    + since
                                    + " "
                                    + StringUtils.abbreviate(status.error(), LONGEST_ERROR);
                };
    }
}
