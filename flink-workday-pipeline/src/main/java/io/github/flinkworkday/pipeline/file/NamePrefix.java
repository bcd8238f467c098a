package io.github.flinkworkday.pipeline.file;

import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What {@code presets.name_prefix} and {@code mode: development} put before the names of resources.
 */
final class NamePrefix {
    private static final String OF_DEVELOPMENT = "[dev ${workspace.current_user.short_name}] ";
    private static final Pattern PREFIXED =
            Pattern.compile("resources\\.(schemas|pipelines|jobs)\\.[^.]+\\.name");

    private final Yaml prefix;
    private final boolean sparesSchemas;

    /** Both sections are as they were written, and the bundle has taken in the target's presets. */
    NamePrefix(Section bundle, Section target) {
        Section preset = bundle.get("presets").get("name_prefix");
        Section mode = target.get("mode");
        boolean development =
                mode.optionalWord().filter("development"::equalsIgnoreCase).isPresent();
        this.prefix =
                preset.optionalText().filter(text -> !text.isEmpty()).isPresent()
                        ? preset.yaml()
                        : new Yaml.Scalar(mode.place(), development ? OF_DEVELOPMENT : "");
        this.sparesSchemas =
                bundle.get("experimental")
                        .get("skip_name_prefix_for_schema")
                        .optionalBoolean()
                        .orElse(false);
    }

    /** The value at a path of the bundle, with the prefix if it is the name of a resource. */
    Yaml applyTo(String path, Yaml value, UnaryOperator<Yaml> substitute) {
        Matcher resource = PREFIXED.matcher(path);
        if (!resource.matches() || !(value instanceof Yaml.Scalar name)) {
            return value;
        }
        boolean schema = resource.group(1).equals("schemas");
        if ((schema && sparesSchemas) || !(substitute.apply(prefix) instanceof Yaml.Scalar text)) {
            return value;
        }
        return new Yaml.Scalar(
                name.place(), (schema ? asIdentifier(text.text()) : text.text()) + name.text());
    }

    /**
     * {@code [dev Ann] } becomes {@code dev_ann_}. Only a closing bracket leaves an underscore at
     * the end.
     */
    private static String asIdentifier(String prefix) {
        String words =
                prefix.replace("[", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{Nd}]+", " ")
                        .strip();
        return words.replace(' ', '_') + (prefix.strip().endsWith("]") ? "_" : "");
    }
}
