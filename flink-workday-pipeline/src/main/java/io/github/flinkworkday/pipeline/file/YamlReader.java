package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Builds a {@link Yaml} tree from the parser's events, within limits that no honest file meets. */
final class YamlReader {
    private static final int MOST_VALUES = 500_000;
    private static final int DEEPEST = 100;
    private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");

    private record Anchored(Yaml value, int size, int height) {}

    private final String file;
    private final int[] text;
    private final Iterator<Event> events;
    private final Map<String, Anchored> anchors = new HashMap<>();

    /** Counts an alias as all that it stands for. */
    private int values;

    private int deepest;

    private YamlReader(String file, String text) {
        this.file = file;
        this.text = text.codePoints().toArray();
        // With a smaller buffer the parser fails on a surrogate pair that straddles two reads.
        LoadSettings settings =
                LoadSettings.builder()
                        .setBufferSize(text.length() + 1)
                        .setCodePointLimit(Integer.MAX_VALUE)
                        .build();
        this.events = new Parse(settings).parseString(text).iterator();
    }

    static Yaml read(String file, String text) {
        String tidy = withPlainSpaces(text);
        try {
            return new YamlReader(file, tidy).document();
        } catch (MarkedYamlEngineException e) {
            throw syntaxError(file, tidy, e);
        } catch (ReaderException e) {
            long line =
                    1
                            + tidy.chars()
                                    .limit(Math.max(0, tidy.indexOf(e.getCodePoint())))
                                    .filter(c -> c == '\n')
                                    .count();
            throw new Place(file, (int) line)
                    .error(
                            String.format(
                                    "Remove the invisible character U+%04X.", e.getCodePoint()));
        } catch (YamlEngineException e) {
            throw new Place(file, 0).error("This is not valid YAML: " + e.getMessage());
        }
    }

    /**
     * Mends what can mean one thing only: no-break spaces as indentation, and tabs that indent
     * nothing.
     */
    private static String withPlainSpaces(String text) {
        boolean json = text.stripLeading().startsWith("{");
        StringJoiner tidy = new StringJoiner("\n");
        for (String line : text.split("\n", -1)) {
            int start = 0;
            while (start < line.length() && " \t\u00A0".indexOf(line.charAt(start)) >= 0) {
                start++;
            }
            String rest = line.substring(start).stripTrailing();
            String indent = line.substring(0, start).replace('\u00A0', ' ');
            boolean indentsNothing = json || rest.isEmpty() || rest.startsWith("#");
            tidy.add(
                    (indentsNothing ? indent.replace('\t', ' ') : indent)
                            + rest.replaceFirst("^(-|[\\w.-]+:)[\t\u00A0]+", "$1 "));
        }
        return tidy.toString();
    }

    /** Never quotes the line, which may hold a password. */
    private static ExplainedException syntaxError(
            String file, String text, MarkedYamlEngineException e) {
        int line = e.getProblemMark().map(Mark::getLine).orElse(0);
        int context = e.getContextMark().map(Mark::getLine).orElse(line);
        String source = text.lines().skip(line).findFirst().orElse("");
        String problem = String.valueOf(e.getProblem());
        String advice;
        if (problem.contains("TAB") || source.matches(" *\t.*")) {
            problem = "it has a tab";
            advice = "Indent with spaces.";
        } else if (source.startsWith("```")) {
            problem = "it has a Markdown fence";
            advice = "Remove the lines that start with ```.";
        } else if (problem.contains("end of stream")
                || problem.contains("<stream end>")
                || problem.contains("expected ':'")) {
            line = context;
            advice = "Look for a missing colon, closing quote or bracket.";
        } else if (source.contains("{") || source.matches(".*: +[*&!%@`].*")) {
            advice = "Put a value with braces or special characters in single quotes.";
        } else {
            advice = "Check the indentation, and put a value that holds \": \" in single quotes.";
        }
        return new Place(file, line + 1)
                .error("This is not valid YAML (" + problem + "). " + advice);
    }

    private Yaml document() {
        Yaml document = new Yaml.Empty(new Place(file, 0));
        while (events.hasNext()) {
            if (events.next() instanceof DocumentStartEvent) {
                Yaml next = value(events.next(), 0);
                if (document instanceof Yaml.Empty) {
                    document = next;
                } else if (!(next instanceof Yaml.Empty)) {
                    throw next.place()
                            .error(
                                    "A second YAML document starts here. Remove the --- line, or move it to a file of its own.");
                }
            }
        }
        return document;
    }

    private Yaml value(Event event, int depth) {
        Place place = placeOf(event);
        if (event instanceof AliasEvent alias) {
            Anchored anchored = anchors.get(alias.getAlias().getValue());
            if (anchored == null) {
                throw place.error(
                        "This alias has no anchor before it. Put a value that starts with * in quotes.");
            }
            count(place, anchored.size(), depth + anchored.height());
            return anchored.value();
        }
        int valuesBefore = values;
        int deepestBefore = deepest;
        deepest = 0;
        count(place, 1, depth);
        Yaml value;
        if (event instanceof ScalarEvent scalar) {
            value = scalar(scalar, place);
        } else if (event instanceof MappingStartEvent start) {
            value = mapping(start, place, depth);
        } else {
            value = sequence(place, depth);
        }
        Optional<Anchor> anchor = ((NodeEvent) event).getAnchor();
        if (anchor.isPresent()) {
            anchors.put(
                    anchor.get().getValue(),
                    new Anchored(value, values - valuesBefore, deepest - depth));
        }
        deepest = Math.max(deepest, deepestBefore);
        return value;
    }

    private void count(Place place, int more, int depth) {
        values += more;
        deepest = Math.max(deepest, depth);
        if (values > MOST_VALUES) {
            throw place.error(
                    "With its aliases written out, the file has more than the limit of 500,000 values.");
        } else if (depth > DEEPEST) {
            throw place.error("Values are nested deeper than the limit of " + DEEPEST + " levels.");
        }
    }

    private static Yaml scalar(ScalarEvent scalar, Place place) {
        if (scalar.getTag().filter(tag -> !tag.startsWith("tag:yaml.org")).isPresent()) {
            throw place.error("YAML reads a leading ! as a tag. Put the value in single quotes.");
        }
        if (!UTF_8.newEncoder().canEncode(scalar.getValue())) {
            throw place.error(
                    "This escape is half of a character. Write the character itself, or both halves.");
        }
        return scalar.isPlain() && NULL.matcher(scalar.getValue()).matches()
                ? new Yaml.Empty(place)
                : new Yaml.Scalar(place, scalar.getValue());
    }

    private Yaml sequence(Place place, int depth) {
        List<Yaml> items = new ArrayList<>();
        for (Event event = events.next();
                !(event instanceof CollectionEndEvent);
                event = events.next()) {
            items.add(value(event, depth + 1));
        }
        return new Yaml.Sequence(place, items);
    }

    private Yaml mapping(MappingStartEvent start, Place place, int depth) {
        Map<String, Yaml.Field> fields = new LinkedHashMap<>();
        Map<String, Yaml.Field> inherited = new LinkedHashMap<>();
        boolean onlyKeys = start.isFlow();
        Event event = events.next();
        for (; !(event instanceof CollectionEndEvent); event = events.next()) {
            if (!(value(event, depth + 1) instanceof Yaml.Scalar key)) {
                throw placeOf(event)
                        .error(
                                "A key must be plain text. Put a value with braces in single quotes.");
            }
            Yaml value = value(events.next(), depth + 1);
            onlyKeys &= value instanceof Yaml.Empty;
            if (key.text().equals("<<")) {
                inherit(value, inherited);
                continue;
            }
            Yaml.Field earlier = fields.put(key.text(), new Yaml.Field(placeOf(event), value));
            if (earlier != null && !onlyKeys) {
                throw placeOf(event)
                        .error(
                                key.text()
                                        + " is already set in line "
                                        + earlier.place().line()
                                        + ".");
            }
        }
        inherited.forEach(fields::putIfAbsent);
        String braced = null;
        if (onlyKeys && !fields.isEmpty()) {
            // The event ends just after its brace, and begins at an anchor if there is one.
            int from = start.getEndMark().orElseThrow().getIndex() - 1;
            braced = new String(text, from, event.getEndMark().orElseThrow().getIndex() - from);
        }
        return new Yaml.Mapping(place, fields, braced);
    }

    private static void inherit(Yaml source, Map<String, Yaml.Field> inherited) {
        if (source instanceof Yaml.Mapping mapping) {
            mapping.fields().forEach(inherited::putIfAbsent);
        } else if (source instanceof Yaml.Sequence sequence) {
            sequence.items().forEach(item -> inherit(item, inherited));
        } else {
            throw source.place().error("<< takes a mapping, or a list of mappings.");
        }
    }

    private Place placeOf(Event event) {
        return new Place(file, event.getStartMark().map(Mark::getLine).orElse(0) + 1);
    }
}
