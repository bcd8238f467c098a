package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.InvalidText;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Holds the reader to what plain Jackson and the JDK's UTF-8 decoder make of the same bytes. */
class JsonReportTest {
    private static final String START = "{\"Report_Entry\":[";
    private static final String SKIPPED = "Skipped";
    private static final List<String> NAMES =
            List.of(
                    "",
                    "A",
                    "ID",
                    "Exactly8",
                    "Exactly8Exactly8",
                    "Exactly8_one_Exactly8",
                    "Exactly8_two_Exactly8",
                    "Größe",
                    "\\u0041",
                    "a\\\"b",
                    SKIPPED);
    private static final List<String> PIECES =
            List.of(
                    "a",
                    " ",
                    "plain text of some length",
                    ",",
                    "}",
                    ":",
                    "\u007f",
                    "é",
                    "東",
                    "😀",
                    "\\\"",
                    "\\\\",
                    "\\/",
                    "\\b\\f\\n\\r\\t",
                    "\\u0000",
                    "\\u00E9",
                    "\\u20ac",
                    "\\ud83d",
                    "\\ude00");
    private static final List<String> LITERALS =
            List.of(
                    "true",
                    "false",
                    "null",
                    "0",
                    "-0",
                    "12.50",
                    "-1.5e+10",
                    "2E3",
                    "12345678901234567890.123");
    private static final byte[] DAMAGE =
            "\"\\,:{}[] \n\0-+.0eux\u0080\u00c3\u00ff".getBytes(ISO_8859_1);

    private final Random random = new Random(7);

    @Test
    void readsAnyReportAsJacksonDoesHoweverItArrives() throws IOException {
        for (int round = 0; round < 1000; round++) {
            byte[] report = report(round == 0 ? 3000 : 4);
            Optional<List<String>> expected = withJackson(report);

            assertThat(expected).isPresent();
            assertThat(asReport(new ByteArrayInputStream(report))).isEqualTo(expected);
            assertThat(asReport(inPieces(report))).isEqualTo(expected);
        }
    }

    @Test
    void refusesADamagedReportWheneverJacksonDoes() throws IOException {
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] report = report(2);
            report[random.nextInt(START.length(), report.length)] =
                    DAMAGE[random.nextInt(DAMAGE.length)];
            Optional<List<String>> expected = withJackson(report);

            assertThat(asReport(new ByteArrayInputStream(report)))
                    .as(new String(report, UTF_8))
                    .isEqualTo(expected);
            refused += expected.isEmpty() ? 1 : 0;
        }
        assertThat(refused).isBetween(1000, 4900);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "80",
                "c0af",
                "c3",
                "e080af",
                "eda080",
                "f08080af",
                "f4908080",
                "f8888080",
                "e9"
            })
    void refusesBytesThatAreNotUtf8(String hex) {
        String bytes = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
        byte[] report = (START + "\n{\"A\":\"" + bytes + "\"}]}").getBytes(ISO_8859_1);

        assertThatThrownBy(() -> JsonReport.read(new ByteArrayInputStream(report), new Recorder()))
                .isInstanceOf(InvalidText.class);
    }

    private byte[] report(int entries) {
        return (START + list(entries, () -> object(0)) + "]}").getBytes(UTF_8);
    }

    private String object(int depth) {
        return "{"
                + list(
                        random.nextInt(5),
                        () -> '"' + pick(NAMES) + '"' + space() + ":" + space() + value(depth))
                + "}";
    }

    private String value(int depth) {
        return switch (random.nextInt(depth > 2 ? 2 : 0, 9)) {
            case 0 -> object(depth + 1);
            case 1 -> "[" + list(random.nextInt(3), () -> value(depth + 1)) + "]";
            case 2 -> pick(LITERALS);
            case 3, 4, 5 -> '"' + "x".repeat(random.nextInt(20)) + '"';
            default ->
                    Stream.generate(() -> pick(PIECES))
                            .limit(random.nextInt(6))
                            .collect(Collectors.joining("", "\"", "\""));
        };
    }

    private String list(int count, Supplier<String> element) {
        return Stream.generate(() -> space() + element.get() + space())
                .limit(count)
                .collect(Collectors.joining(",", space(), ""));
    }

    private String space() {
        return random.nextInt(10) > 0 ? "" : pick(List.of(" ", "\r\n", "\t\t"));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private InputStream inPieces(byte[] report) {
        return new ByteArrayInputStream(report) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, random.nextInt(1, 40)));
            }
        };
    }

    private static Optional<List<String>> asReport(InputStream report) throws IOException {
        Recorder recorder = new Recorder();
        try {
            JsonReport.read(report, recorder);
            return Optional.of(recorder.events);
        } catch (BadDocumentException | InvalidText e) {
            return Optional.empty();
        }
    }

    private static Optional<List<String>> withJackson(byte[] report) {
        Recorder recorder = new Recorder();
        try (JsonParser json =
                new JsonFactory()
                        .createParser(
                                UTF_8.newDecoder().decode(ByteBuffer.wrap(report)).toString())) {
            json.nextToken();
            json.nextToken();
            json.nextToken();
            while (json.nextToken() == JsonToken.START_OBJECT) {
                sendFields(json, recorder.beginEntry());
                recorder.endEntry();
            }
            boolean whole =
                    json.hasToken(JsonToken.END_ARRAY)
                            && json.nextToken() == JsonToken.END_OBJECT
                            && json.nextToken() == null;
            return whole ? Optional.of(recorder.events) : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static void sendFields(JsonParser json, Entries.Fields fields) throws IOException {
        while (json.nextToken() != JsonToken.END_OBJECT) {
            Entries.Value value = fields.field(json.currentName());
            json.nextToken();
            if (value == null) {
                json.skipChildren();
            } else {
                sendValue(json, value, true);
            }
        }
    }

    private static void sendValue(JsonParser json, Entries.Value value, boolean joined)
            throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            sendFields(json, value.beginGroup());
            value.endGroup();
        } else if (json.hasToken(JsonToken.START_ARRAY)) {
            while (json.nextToken() != JsonToken.END_ARRAY) {
                sendValue(json, value, false);
            }
        } else if (!json.hasToken(JsonToken.VALUE_NULL)) {
            value.text(json.getText(), joined);
        }
    }

    /** Writes down all that it is told, with the path of the field. */
    private static final class Recorder extends Entries.Value implements Entries, Entries.Fields {
        final List<String> events;
        private final String path;

        Recorder() {
            this(new ArrayList<>(), "");
        }

        private Recorder(List<String> events, String path) {
            this.events = events;
            this.path = path;
        }

        @Override
        public Value field(String name) {
            return name.equals(SKIPPED)
                    ? null
                    : new Recorder(events, path + "/" + new String(name.getBytes(UTF_8), UTF_8));
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            events.add(
                    path
                            + (joined ? " = " : " has ")
                            + new String(utf8, offset, length, ISO_8859_1));
        }

        @Override
        public void instance(String descriptor, Map<String, String> ids) {
            throw new AssertionError("JSON has no instances");
        }

        @Override
        public void invalidText(String validStart) {
            events.add(path + " breaks after " + validStart);
        }

        @Override
        public Fields beginGroup() {
            events.add(path + " begins");
            return this;
        }

        @Override
        public void endGroup() {
            events.add(path + " ends");
        }

        @Override
        public Fields beginEntry() {
            return beginGroup();
        }

        @Override
        public void endEntry() {
            endGroup();
        }
    }
}
