package io.github.flinkworkday.connector.source.split;

import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;

/** What the two serializers share: the version check and the small values. */
@Internal
public final class StateFormat {
    /** Reads one value of a known version. */
    public interface Reader<T> {
        T read(int version, DataInputDeserializer in) throws IOException;
    }

    private StateFormat() {}

    public static <T> T read(
            String what, int version, int supported, byte[] bytes, Reader<T> reader)
            throws IOException {
        if (version < 1 || version > supported) {
            throw new IOException(
                    String.format(
                            Locale.ROOT,
                            "The Workday %s has format version %d, and this connector reads version %d and older ones. Use the connector that wrote it, or a newer one.",
                            what,
                            version,
                            supported));
        }
        DataInputDeserializer in = new DataInputDeserializer(bytes);
        T value;
        try {
            value = reader.read(version, in);
        } catch (EOFException e) {
            throw new IOException("The Workday " + what + " is cut short.", e);
        }
        if (in.available() > 0) {
            throw new IOException(
                    "The Workday "
                            + what
                            + " is damaged: it has "
                            + in.available()
                            + " bytes left over.");
        }
        return value;
    }

    /** Unlike {@code writeUTF}, this takes more than 64 KB. */
    public static void writeText(String text, DataOutputSerializer out) throws IOException {
        byte[] utf8 = text.getBytes(UTF_8);
        out.writeInt(utf8.length);
        out.write(utf8);
    }

    public static String readText(DataInputDeserializer in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > in.available()) {
            throw new EOFException();
        }
        byte[] utf8 = new byte[length];
        in.readFully(utf8);
        return new String(utf8, UTF_8);
    }

    public static void writeRange(Range range, DataOutputSerializer out) throws IOException {
        out.writeLong(range.first);
        out.writeLong(range.last);
    }

    public static Range readRange(DataInputDeserializer in) throws IOException {
        return new Range(in.readLong(), in.readLong());
    }

    public static void writePrompts(Map<String, String> prompts, DataOutputSerializer out)
            throws IOException {
        out.writeInt(prompts.size());
        for (Map.Entry<String, String> prompt : prompts.entrySet()) {
            writeText(prompt.getKey(), out);
            writeText(prompt.getValue(), out);
        }
    }

    public static Map<String, String> readPrompts(DataInputDeserializer in) throws IOException {
        Map<String, String> prompts = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            prompts.put(readText(in), readText(in));
        }
        return prompts;
    }

    public static void writePartition(List<String> values, DataOutputSerializer out)
            throws IOException {
        out.writeInt(values.size());
        for (String value : values) {
            writeText(value, out);
        }
    }

    public static List<String> readPartition(DataInputDeserializer in) throws IOException {
        List<String> values = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(readText(in));
        }
        return List.copyOf(values);
    }
}
