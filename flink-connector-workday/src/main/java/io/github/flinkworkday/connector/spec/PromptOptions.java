package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.connector.update.expression.Template;

import org.apache.flink.configuration.ConfigOption;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The prompts that options set: those with one value for a whole update, and those whose value
 * changes from request to request.
 */
final class PromptOptions {
    /** Those of {@code prompt.*}, and the parameters of the URL that hold an expression. */
    final Map<String, Template> templates;

    @Nullable final String startPrompt;
    @Nullable final String endPrompt;
    final Expression start;
    @Nullable final Expression end;

    /** The names of the templates that do not come from the URL. */
    private final Set<String> typed;

    /** The prompts of the axes, by the keys of their options. */
    private final Map<String, String> ofAxes;

    PromptOptions(OptionValues options, Protocol protocol) {
        Map<String, String> values = options.under(WorkdayOptions.PROMPT_PREFIX);
        templates = new LinkedHashMap<>();
        protocol.pasted().forEach(this::addIfExpression);
        values.forEach(
                (name, value) ->
                        templates.put(
                                name, new Template(WorkdayOptions.PROMPT_PREFIX + name, value)));
        protocol.requireSendable(templates.keySet());
        typed = Set.copyOf(values.keySet());
        startPrompt = options.optional(WorkdayOptions.CURSOR_START_PROMPT);
        endPrompt = options.optional(WorkdayOptions.CURSOR_END_PROMPT);
        start = expression(options, WorkdayOptions.CURSOR_START);
        end =
                options.has(WorkdayOptions.CURSOR_END)
                        ? expression(options, WorkdayOptions.CURSOR_END)
                        : null;
        ofAxes = new LinkedHashMap<>();
        AxisOptions.promptOptions(options)
                .filter(options::has)
                .forEach(option -> ofAxes.put(option.key(), options.required(option)));
    }

    private PromptOptions(
            Map<String, Template> templates,
            Set<String> typed,
            Map<String, String> ofAxes,
            @Nullable String startPrompt,
            @Nullable String endPrompt,
            Expression start,
            @Nullable Expression end) {
        this.templates = templates;
        this.typed = typed;
        this.ofAxes = ofAxes;
        this.startPrompt = startPrompt;
        this.endPrompt = endPrompt;
        this.start = start;
        this.end = end;
    }

    /** To say that a value of the URL is meant must not change the report's identity. */
    PromptOptions withoutRepeatsOf(Map<String, String> pasted) {
        Map<String, Template> rest = new LinkedHashMap<>(templates);
        pasted.forEach(
                (name, value) -> {
                    if (!value.contains("{") && value.equals(String.valueOf(rest.get(name)))) {
                        rest.remove(name);
                    }
                });
        return with(rest, startPrompt, endPrompt, start, end);
    }

    /** Makes these prompts the cursor's, with the dates that they are set to as its bounds. */
    PromptOptions boundedBy(String first, @Nullable String last) {
        Map<String, Template> rest = new LinkedHashMap<>(templates);
        Expression from =
                Optional.ofNullable(rest.remove(first)).flatMap(Template::date).orElse(start);
        Expression to = Optional.ofNullable(rest.remove(last)).flatMap(Template::date).orElse(end);
        return with(rest, first, last == null ? endPrompt : last, from, to);
    }

    /** Whether the start has a value before there is a mark. */
    boolean hasFirstStart() {
        return !start.toString().equals(WorkdayOptions.CURSOR_START.defaultValue());
    }

    /**
     * @param day an expression for the start until there is a mark
     */
    PromptOptions startingAt(String day) {
        Expression from =
                Expression.parse(
                        WorkdayOptions.CURSOR_START.key(),
                        "coalesce(current_offset(), " + day + ")");
        return with(templates, startPrompt, endPrompt, from, end);
    }

    PromptOptions unbounded() {
        return with(templates, null, null, start, null);
    }

    /** All that are set. */
    Set<String> names() {
        Set<String> names = new HashSet<>(templates.keySet());
        names.addAll(changing().values());
        return names;
    }

    /** The templates that all requests of an update share. */
    Map<String, Template> shared() {
        Map<String, Template> shared = new LinkedHashMap<>(templates);
        Set<String> taken = new HashSet<>(typed);
        changing()
                .forEach(
                        (key, name) -> {
                            if (!taken.add(name)) {
                                throw Errors.settings(
                                        "%s names the prompt %s, which another option sets too. A prompt takes one value.",
                                        OptionName.quoted(key), name);
                            }
                            shared.remove(name);
                        });
        return shared;
    }

    private Map<String, String> changing() {
        Map<String, String> byKey = new LinkedHashMap<>();
        byKey.put(WorkdayOptions.CURSOR_START_PROMPT.key(), startPrompt);
        byKey.put(WorkdayOptions.CURSOR_END_PROMPT.key(), endPrompt);
        byKey.values().removeIf(Objects::isNull);
        byKey.putAll(ofAxes);
        return byKey;
    }

    private PromptOptions with(
            Map<String, Template> rest,
            @Nullable String first,
            @Nullable String last,
            Expression from,
            @Nullable Expression to) {
        Set<String> stillTyped = new HashSet<>(typed);
        stillTyped.retainAll(rest.keySet());
        return new PromptOptions(rest, stillTyped, ofAxes, first, last, from, to);
    }

    private void addIfExpression(String parameter, String value) {
        try {
            if (value.contains("{")) {
                templates.put(parameter, new Template(parameter, value));
            }
        } catch (WorkdayException e) {
            throw e.withRemedy(Remedy.CHECK_URL);
        }
    }

    private static Expression expression(OptionValues options, ConfigOption<String> option) {
        return Expression.parse(option.key(), options.required(option));
    }
}
