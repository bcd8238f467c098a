package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Reads a file into a {@link Yaml} tree, with its aliases written out, within limits on size and
 * depth that keep a runaway file from filling the memory.
 */
final class YamlReader {
    private static final int MOST_VALUES = 500_000;
    private static final int DEEPEST = 100;
    private static final String NO_TAGS =
            "YAML reads a leading ! as a tag. Put the value in single quotes.";
    private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");

    private final String file;
    private final int[] text;
    private int values;

    private YamlReader(String file, String text) {
        this.file = file;
        this.text = text.codePoints().toArray();
    }

    static Yaml read(String file, String text) {
        String tidy = withPlainSpaces(text);
        try {
            return new YamlReader(file, tidy).document(tidy);
        } catch (MarkedYamlEngineException e) {
            throw syntaxError(file, tidy, e);
        } catch (ReaderException e) {
            String before = tidy.substring(0, Math.max(0, tidy.indexOf(e.getCodePoint())));
            Place place = new Place(file, before.split("\n", -1).length);
            throw place.error("Remove the invisible character U+%04X.", e.getCodePoint());
        } catch (YamlEngineException e) {
            throw new Place(file, 0).error("This is not valid YAML: %s", e.getMessage());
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
        } else if (problem.contains("undefined alias")) {
            // The parser's words would quote what may be a password.
            problem = "this alias has no anchor before it";
            advice = "Put a value that starts with * in quotes.";
        } else if (problem.contains("undefined tag handle")) {
            // Likewise.
            return new Place(file, line + 1).error(NO_TAGS);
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
        return new Place(file, line + 1).error("This is not valid YAML (%s). %s", problem, advice);
    }

    private Yaml document(String source) {
        LoadSettings settings =
                LoadSettings.builder()
                        // With a smaller buffer the parser fails on a surrogate pair that straddles
                        // two reads.
                        .setBufferSize(source.length() + 1)
                        .setCodePointLimit(Integer.MAX_VALUE)
                        .setMaxAliasesForCollections(Integer.MAX_VALUE)
                        .setSchema(new FailsafeSchema())
                        .build();
        StreamReader reader = new StreamReader(settings, source);
        try {
            return onlyDocumentOf(composerOf(settings, reader));
        } catch (IllegalArgumentException escapeBeyondUnicode) {
            throw new Place(file, reader.getLine() + 1)
                    .error("This escape is no character. Put the value in single quotes.");
        }
    }

    private Yaml onlyDocumentOf(Composer documents) {
        Yaml document = new Yaml.Empty(new Place(file, 0));
        while (documents.hasNext()) {
            Yaml next = value(documents.next(), 0);
            if (document instanceof Yaml.Empty) {
                document = next;
            } else if (!(next instanceof Yaml.Empty)) {
                throw next.place()
                        .error(
                                "A second YAML document starts here. Remove the --- line, or move it to a file of its own.");
            }
        }
        return document;
    }

    private Composer composerOf(LoadSettings settings, StreamReader reader) {
        // The library composes by recursion, and has no limit of its own on depth.
        return new Composer(
                settings,
                new ParserImpl(settings, reader) {
                    private int depth;

                    @Override
                    public Event next() {
                        Event event = super.next();
                        if (event instanceof CollectionStartEvent) {
                            depth++;
                        } else if (event instanceof CollectionEndEvent) {
                            depth--;
                        }
                        Place place = placeOf(event.getStartMark());
                        requireShallow(place, depth - 1);
                        // The library fails on such a tag without saying where.
                        if (tagOf(event).filter(tag -> !tag.equals(tag.trim())).isPresent()) {
                            throw place.error(NO_TAGS);
                        }
                        return event;
                    }
                });
    }

    private static Optional<String> tagOf(Event event) {
        if (event instanceof CollectionStartEvent collection) {
            return collection.getTag();
        }
        return event instanceof ScalarEvent scalar ? scalar.getTag() : Optional.empty();
    }

    private Yaml value(Node node, int depth) {
        Place place = placeOf(node.getStartMark());
        requireShallow(place, depth);
        if (++values > MOST_VALUES) {
            throw place.error(
                    "With its aliases written out, the file has more than the limit of 500,000 values.");
        }
        if (node instanceof SequenceNode sequence) {
            return new Yaml.Sequence(
                    place,
                    sequence.getValue().stream().map(item -> value(item, depth + 1)).toList());
        }
        return node instanceof MappingNode mapping
                ? mapping(mapping, place, depth)
                : scalar((ScalarNode) node, place);
    }

    private static void requireShallow(Place place, int depth) {
        if (depth > DEEPEST) {
            throw place.error("Values are nested deeper than the limit of %s levels.", DEEPEST);
        }
    }

    private static Yaml scalar(ScalarNode scalar, Place place) {
        if (!scalar.getTag().getValue().startsWith(Tag.PREFIX)) {
            throw place.error(NO_TAGS);
        }
        if (!UTF_8.newEncoder().canEncode(scalar.getValue())) {
            throw place.error(
                    "This escape is half of a character. Write the character itself, or both halves.");
        }
        return scalar.isPlain() && NULL.matcher(scalar.getValue()).matches()
                ? new Yaml.Empty(place)
                : new Yaml.Scalar(place, scalar.getValue());
    }

    private Yaml mapping(MappingNode node, Place place, int depth) {
        Map<String, Yaml.Field> fields = new LinkedHashMap<>();
        Map<String, Yaml.Field> inherited = new LinkedHashMap<>();
        boolean onlyKeys = node.getFlowStyle() == FlowStyle.FLOW;
        for (NodeTuple entry : node.getValue()) {
            Place at = placeOf(entry.getKeyNode().getStartMark());
            if (!(value(entry.getKeyNode(), depth + 1) instanceof Yaml.Scalar key)) {
                throw at.error(
                        "A key must be plain text. Put a value with braces in single quotes.");
            }
            Yaml value = value(entry.getValueNode(), depth + 1);
            onlyKeys &= value instanceof Yaml.Empty;
            if (key.text().equals("<<")) {
                inherit(value, inherited);
                continue;
            }
            Yaml.Field earlier = fields.put(key.text(), new Yaml.Field(at, value));
            if (earlier != null && !onlyKeys) {
                throw at.error("%s is already set in line %s.", key.text(), earlier.place().line());
            }
        }
        inherited.forEach(fields::putIfAbsent);
        return new Yaml.Mapping(
                place, fields, onlyKeys && !fields.isEmpty() ? bracedText(node) : null);
    }

    private String bracedText(MappingNode node) {
        int from = node.getStartMark().orElseThrow().getIndex();
        String source = new String(text, from, node.getEndMark().orElseThrow().getIndex() - from);
        // An anchor may stand before the brace, and a pair within a list has none.
        return source.substring(Math.max(0, source.indexOf('{')));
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

    private Place placeOf(Optional<Mark> mark) {
        return new Place(file, mark.map(Mark::getLine).orElse(0) + 1);
    }
}
