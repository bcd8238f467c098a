package io.github.flinkworkday.pipeline.file;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A YAML value that knows where it stands. Scalars stay text: {@code NO} and {@code 007} are as
 * typed.
 */
sealed interface Yaml {
    Place place();

    record Empty(Place place) implements Yaml {}

    record Scalar(Place place, String text) implements Yaml {}

    record Sequence(Place place, List<Yaml> items) implements Yaml {}

    /**
     * {@code braced} is the source text of one that looks like an unquoted {@code { expression }}.
     */
    record Mapping(Place place, Map<String, Field> fields, @Nullable String braced)
            implements Yaml {
        /** The value of one of the format's own keys, which may be written in any letter case. */
        Optional<Yaml> get(String key) {
            Field exact = fields.get(key);
            return exact != null
                    ? Optional.of(exact.value())
                    : fields.entrySet().stream()
                            .filter(field -> canonical(field.getKey()).equals(key))
                            .map(field -> field.getValue().value())
                            .findFirst();
        }
    }

    /** A mapping's value, with the place of its key. */
    record Field(Place place, Yaml value) {
        Field overlaidWith(Field upper) {
            return new Field(upper.place, merge(value, upper.value));
        }
    }

    static String canonical(String key) {
        return key.strip().toLowerCase(Locale.ROOT).replace('-', '_').replace(' ', '_');
    }

    /**
     * Lays one value over another as a bundle does: mappings merge, lists join, the rest is
     * replaced.
     */
    static Yaml merge(Yaml base, Yaml over) {
        if (base instanceof Mapping lower
                && over instanceof Mapping upper
                && upper.braced() == null) {
            Map<String, Field> fields = new LinkedHashMap<>(lower.fields());
            for (Map.Entry<String, Field> added : upper.fields().entrySet()) {
                String key = added.getKey();
                Stream<String> alike =
                        lower.fields().keySet().stream().filter(key::equalsIgnoreCase);
                String same = fields.containsKey(key) ? key : alike.findFirst().orElse(key);
                fields.merge(same, added.getValue(), Field::overlaidWith);
            }
            return new Mapping(lower.place(), fields, null);
        }
        if (base instanceof Sequence lower && over instanceof Sequence upper) {
            return new Sequence(
                    lower.place(),
                    Stream.concat(lower.items().stream(), upper.items().stream()).toList());
        }
        return over instanceof Empty ? base : over;
    }
}
