package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces a bundle's references, such as {@code ${var.area}}. It does so only in values that are
 * read, so one that only Databricks can resolve does no harm in a key that is passed over.
 */
final class Substitutions {
    /** Has no colon, which leaves {@code ${env:NAME}} and {@code ${file:PATH}} to their readers. */
    private static final Pattern REFERENCE =
            Pattern.compile("\\$\\{\\s*([A-Za-z_][\\w.\\[\\]-]*)\\s*}");

    private static final int LONGEST_TEXT = 100_000;
    private static final int MOST_NESTED = 50;

    private final Yaml root;
    private final Map<String, Yaml> variables;
    private final Map<String, String> workspace;
    private final String target;
    private final NamePrefix prefix;
    private final Map<String, Yaml> resolved = new HashMap<>();
    private final Set<String> resolving = new LinkedHashSet<>();

    /**
     * @param variables one that is declared but has no value is {@link Yaml.Empty}
     * @param workspace what only Databricks knows and the user has given, by its whole path
     */
    Substitutions(
            Yaml root,
            Map<String, Yaml> variables,
            Map<String, String> workspace,
            String target,
            NamePrefix prefix) {
        this.root = root;
        this.variables = variables;
        this.workspace = workspace;
        this.target = target;
        this.prefix = prefix;
    }

    /** The value with its own references replaced; those of its members are left for their turn. */
    Yaml apply(Yaml value) {
        if (!(value instanceof Yaml.Scalar scalar)) {
            return value;
        }
        Place place = value.place();
        Matcher reference = REFERENCE.matcher(scalar.text());
        if (reference.matches()) {
            Yaml whole = lookUp(reference.group(1), place);
            return whole instanceof Yaml.Scalar text ? new Yaml.Scalar(place, text.text()) : whole;
        }
        StringBuilder text = new StringBuilder();
        for (reference.reset(); reference.find(); ) {
            if (!(lookUp(reference.group(1), place) instanceof Yaml.Scalar part)) {
                throw place.error(
                        "%s is a list or a mapping, and can't stand inside a text.",
                        reference.group());
            }
            reference.appendReplacement(text, Matcher.quoteReplacement(part.text()));
            if (text.length() > LONGEST_TEXT) {
                throw place.error(
                        "With its variables written out, this value is longer than the limit of 100,000 characters.");
            }
        }
        return new Yaml.Scalar(place, reference.appendTail(text).toString());
    }

    private Yaml lookUp(String path, Place place) {
        Yaml known = resolved.get(path);
        if (known != null) {
            return known;
        }
        if (!resolving.add(path)) {
            throw place.error("These refer to each other: %s.", String.join(", ", resolving));
        } else if (resolving.size() > MOST_NESTED) {
            throw place.error(
                    "Variables refer to variables more than %s levels deep.", MOST_NESTED);
        }
        Yaml value = find(path, place);
        if (value instanceof Yaml.Mapping mapping && mapping.braced() != null) {
            value = new Yaml.Scalar(value.place(), mapping.braced());
        }
        resolving.remove(path);
        resolved.put(path, value);
        return value;
    }

    private Yaml find(String path, Place place) {
        if (path.equalsIgnoreCase("bundle.target") || path.equalsIgnoreCase("bundle.environment")) {
            return new Yaml.Scalar(place, target);
        } else if (workspace.containsKey(path)) {
            return new Yaml.Scalar(place, workspace.get(path));
        }
        Deque<String> steps = new ArrayDeque<>(List.of(path.split("[.\\[\\]]+")));
        Yaml at = root;
        if (steps.size() > 1 && steps.getFirst().equalsIgnoreCase("var")) {
            steps.removeFirst();
            at = variable(steps.removeFirst(), place);
        }
        for (String step : steps) {
            at = member(apply(at), step).orElseThrow(() -> noValue(path, place));
        }
        return prefix.applyTo(path, apply(at), this::apply);
    }

    private Yaml variable(String name, Place place) {
        Yaml value = variables.get(nameAmong(variables.keySet(), name));
        if (value == null) {
            String advice =
                    variables.isEmpty()
                            ? " Pass --var %s=VALUE, or run the bundle's databricks.yml."
                                    .formatted(name)
                            : Wording.hint(name, variables.keySet());
            throw place.error("The variable %s is not declared.%s", name, advice);
        } else if (value instanceof Yaml.Empty) {
            throw place.error("The variable %s has no value. Pass --var %s=VALUE.", name, name);
        }
        return value;
    }

    /** The name as it was declared, which may be in another letter case. */
    static String nameAmong(Collection<String> declared, String name) {
        List<String> alike = declared.stream().filter(name::equalsIgnoreCase).toList();
        return alike.size() == 1 ? alike.get(0) : name;
    }

    private static Optional<Yaml> member(Yaml parent, String step) {
        if (parent instanceof Yaml.Sequence list && step.matches("\\d{1,6}")) {
            return list.items().stream().skip(Integer.parseInt(step)).findFirst();
        }
        return parent instanceof Yaml.Mapping mapping
                ? mapping.get(step).filter(value -> !(value instanceof Yaml.Empty))
                : Optional.empty();
    }

    private static ExplainedException noValue(String path, Place place) {
        String reason =
                path.startsWith("workspace.")
                        ? "Only Databricks knows it: pass --var %s=VALUE.".formatted(path)
                        : "Nothing in the file has that name.";
        return place.error("${%s} has no value here. %s", path, reason);
    }
}
