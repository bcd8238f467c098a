package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that a person wrote: UTF-8, or what its byte-order mark says. */
@Internal
public final class TextFiles {
    /** The limit on pipeline and SQL files. */
    public static final int MOST_BYTES = 4 << 20;

    private TextFiles() {}

    /** The text, without a byte-order mark and with every line ending in LF. */
    public static String read(Path file, String name) {
        if (Files.isDirectory(file)) {
            throw ExplainedException.wrongInput(name + " is a folder, not a file.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, name);
        } catch (NoSuchFileException e) {
            throw ExplainedException.wrongInput("There is no file " + file + ".");
        } catch (AccessDeniedException e) {
            throw ExplainedException.wrongInput("You have no permission to read " + file + ".");
        } catch (IOException e) {
            throw ExplainedException.wrongInput("Can't read " + name + ": " + e.getMessage());
        }
    }

    public static String read(InputStream in, String name) throws IOException {
        byte[] bytes = in.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw ExplainedException.wrongInput(
                    name + " is larger than the limit of 4 MB. Split it into several files.");
        }
        String text = decode(bytes, name);
        if (text.indexOf('\0') >= 0) {
            throw ExplainedException.wrongInput(
                    name + " is not a text file. Save it as plain text in UTF-8.");
        }
        // Joined files have a mark at the start of each part, and DOS tools end a file with Ctrl-Z.
        return text.replaceAll("\r+\n|\r", "\n").replaceAll("(?m)^\uFEFF+|\u001A\\s*\\z", "");
    }

    private static String decode(byte[] bytes, String name) throws IOException {
        YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes));
        // After a failure this holds all the text before it, which tells the line.
        char[] text = new char[bytes.length + 1];
        int length = 0;
        try {
            for (int count = 0;
                    count >= 0;
                    count = reader.read(text, length, text.length - length)) {
                length += count;
            }
        } catch (CharacterCodingException e) {
            // A guess at the code page could change a prompt's value, and so the rows loaded.
            int line = new String(text).split("\n", -1).length;
            throw new Place(name, line)
                    .error("This is not valid %s. Save the file as UTF-8.", reader.getEncoding());
        }
        return new String(text, 0, length);
    }
}
