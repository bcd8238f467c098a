package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/** A value of the bundle, read as the kind of thing that its key calls for. */
final class Section {
    private static final int DEEPEST_OPTION = 4;
    private static final Pattern SECRET_REFERENCE = Pattern.compile("\\$\\{\\s*[A-Za-z][\\w-]*:");

    private final String name;
    private final Place place;
    private final Yaml source;
    private final UnaryOperator<Yaml> substitute;

    Section(String name, Place place, Yaml source, UnaryOperator<Yaml> substitute) {
        this.name = name;
        this.place = place;
        this.source = source;
        this.substitute = substitute;
    }

    String name() {
        return name;
    }

    Place place() {
        return place;
    }

    ExplainedException error(String message) {
        return place.error(message);
    }

    ExplainedException error(String format, Object... arguments) {
        return place.error(format, arguments);
    }

    Yaml yaml() {
        return substitute.apply(source);
    }

    boolean isPresent() {
        return !(source instanceof Yaml.Empty);
    }

    /** Whether this is a mapping, as opposed to a text, even an unquoted one in braces. */
    boolean isMapping() {
        return yaml() instanceof Yaml.Mapping mapping && mapping.braced() == null;
    }

    /** Refuses unknown keys, and notes those that only matter on Databricks. */
    Section expect(Keys keys, Set<String> passedOver) {
        Map<String, Section> seen = new HashMap<>();
        for (Section member : members()) {
            String key = Yaml.canonical(member.name);
            Section earlier = seen.put(key, member);
            if (earlier != null) {
                throw member.error("%s is already set in line %s.", key, earlier.place.line());
            } else if (keys.passesOver(key)) {
                passedOver.add(key);
            } else if (!keys.reads(key) && !key.startsWith("x_")) {
                throw member.error(keys.whyNot(key, name));
            }
        }
        return this;
    }

    /** One of the format's own keys, present or not. */
    Section get(String key) {
        return members().stream()
                .filter(member -> Yaml.canonical(member.name).equals(key))
                .findFirst()
                .map(member -> new Section(key, member.place, member.source, substitute))
                .orElseGet(() -> new Section(key, place, new Yaml.Empty(place), substitute));
    }

    /** The entry that a person has named, perhaps in another letter case. */
    Optional<Section> member(String wanted) {
        String declared = Substitutions.nameAmong(memberNames(), wanted);
        return members().stream().filter(member -> member.name.equals(declared)).findFirst();
    }

    List<String> memberNames() {
        return members().stream().map(Section::name).toList();
    }

    /** This value, or the other if this one is absent. */
    Section or(Section other) {
        return isPresent() || !other.isPresent() ? this : other;
    }

    /** This setting, as if it had been written as a reference to a path of the bundle. */
    Section referringTo(String path) {
        return new Section(name, place, new Yaml.Scalar(place, "${" + path + "}"), substitute);
    }

    /** Whether this is the given word. A value that only Databricks could work out is not. */
    boolean says(String word) {
        try {
            return optionalWord().filter(word::equals).isPresent();
        } catch (ExplainedException unknownHere) {
            return false;
        }
    }

    /** The entries of a mapping, under their names as typed. */
    List<Section> members() {
        Yaml value = yaml();
        if (value instanceof Yaml.Empty) {
            return List.of();
        } else if (value instanceof Yaml.Mapping mapping) {
            List<Section> members = new ArrayList<>();
            mapping.fields()
                    .forEach(
                            (key, field) ->
                                    members.add(
                                            new Section(
                                                    key,
                                                    field.place(),
                                                    field.value(),
                                                    substitute)));
            return members;
        }
        String kind =
                value instanceof Yaml.Sequence
                        ? "a list. Remove the dashes."
                        : "a text. Is a space missing after a colon?";
        throw error("%s must hold lines of the form key: value, but is %s", name, kind);
    }

    /** The items of a list. A single value counts as a list of one. */
    List<Section> items() {
        List<Yaml> items = yaml() instanceof Yaml.Sequence list ? list.items() : List.of(yaml());
        return items.stream()
                .filter(item -> !(item instanceof Yaml.Empty))
                .map(item -> new Section(name, item.place(), item, substitute))
                .toList();
    }

    Optional<String> optionalText() {
        Optional<String> text = textAsTyped();
        if (text.filter(typed -> typed.matches("(?s)\\h*[\u2018\u201C].*")).isPresent()) {
            throw error("%s is in curly quotes. Use straight ones.", name);
        }
        return text;
    }

    private Optional<String> textAsTyped() {
        Yaml value = yaml();
        if (value instanceof Yaml.Empty) {
            return Optional.empty();
        } else if (value instanceof Yaml.Scalar scalar) {
            return Optional.of(scalar.text());
        } else if (value instanceof Yaml.Mapping mapping && mapping.braced() != null) {
            return Optional.of(mapping.braced());
        }
        String kind = value instanceof Yaml.Sequence ? "a list" : "a mapping";
        throw error("%s must be a single value, but is %s.", name, kind);
    }

    /** A name or an address, which is never blank and never has blanks around it. */
    Optional<String> optionalWord() {
        Optional<String> word =
                optionalText()
                        .map(text -> text.replaceAll("^[\\h\\s\u200B]+|[\\h\\s\u200B]+$", ""));
        if (word.filter(SECRET_REFERENCE.asPredicate()).isPresent()) {
            throw error(
                    "%s can't refer to the environment or a file, as credentials can. Write ${var.NAME}, and set it with --var or BUNDLE_VAR_NAME.",
                    name);
        }
        return word.filter(text -> !text.isEmpty());
    }

    String word() {
        return optionalWord().orElseThrow(() -> place.error("%s is missing.", name));
    }

    /** Column names: a list, or one text with commas between them. */
    List<String> names() {
        return items().stream()
                .flatMap(item -> item.optionalWord().stream())
                .flatMap(text -> Arrays.stream(text.split(",")))
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .distinct()
                .toList();
    }

    Optional<Boolean> optionalBoolean() {
        return optionalWord().map(this::truthOf);
    }

    private boolean truthOf(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw error("%s must be true or false, not %s.", name, word);
        };
    }

    /** Connector options. Nested keys join with dots, and a list's items with semicolons. */
    Map<String, Setting> options() {
        Map<String, Setting> options = new LinkedHashMap<>();
        flatten("", 0, options);
        return options;
    }

    private void flatten(String prefix, int depth, Map<String, Setting> options) {
        for (Section member : members()) {
            String key = prefix + member.name.strip();
            if (member.isMapping() && depth < DEEPEST_OPTION) {
                member.flatten(key + ".", depth + 1, options);
            } else if (member.isPresent()) {
                String value =
                        member.items().stream()
                                .flatMap(item -> item.optionalText().stream())
                                .collect(joining(";"));
                if (options.put(key, new Setting(value, member.place)) != null) {
                    throw member.error("%s is set twice.", key);
                }
            }
        }
    }
}
