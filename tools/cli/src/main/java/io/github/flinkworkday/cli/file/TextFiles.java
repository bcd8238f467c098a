package io.github.flinkworkday.cli.file;

import io.github.flinkworkday.cli.console.CommandException;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Reads a file that a person wrote, however their editor saved it. */
public final class TextFiles {
    /** The limit on pipeline and SQL files. */
    public static final int MOST_BYTES = 4 << 20;

    private static final Charset UTF_32LE = Charset.forName("UTF-32LE");
    private static final Charset UTF_32BE = Charset.forName("UTF-32BE");

    private TextFiles() {}

    /** The text, without a byte-order mark and with every line ending in LF. */
    public static String read(Path file, String name) {
        if (Files.isDirectory(file)) {
            throw CommandException.wrongInput(name + " is a folder, not a file.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, name);
        } catch (NoSuchFileException e) {
            throw CommandException.wrongInput("There is no file " + file + ".");
        } catch (AccessDeniedException e) {
            throw CommandException.wrongInput("You have no permission to read " + file + ".");
        } catch (IOException e) {
            throw CommandException.wrongInput("Can't read " + name + ": " + e.getMessage());
        }
    }

    public static String read(InputStream in, String name) throws IOException {
        byte[] bytes = in.readNBytes(MOST_BYTES + 1);
        if (bytes.length > MOST_BYTES) {
            throw CommandException.wrongInput(
                    name + " is larger than the limit of 4 MB. Split it into several files.");
        }
        String text = decode(bytes, name);
        if (text.indexOf('\0') >= 0) {
            throw CommandException.wrongInput(
                    name + " is not a text file. Save it as plain text in UTF-8.");
        }
        // Joined files have a mark at the start of each part, and DOS tools end a file with Ctrl-Z.
        return text.replaceAll("\r+\n|\r", "\n").replaceAll("(?m)^\uFEFF+|\u001A\\s*\\z", "");
    }

    private static String decode(byte[] bytes, String name) {
        Charset charset = charsetOf(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        if (charset.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError()) {
            // A guess at the code page could change a prompt's value, and so the rows loaded.
            long line = 1 + text.flip().chars().filter(c -> c == '\n').count();
            throw CommandException.wrongInput(
                    name
                            + ", line "
                            + line
                            + ": This is not valid "
                            + charset
                            + ". Save the file as UTF-8.");
        }
        return text.flip().toString();
    }

    /** Goes by the byte-order mark, or else by the zero bytes around a first ASCII character. */
    private static Charset charsetOf(byte[] bytes) {
        String start = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
        if (start.matches("fffe0000|..000000")) {
            return UTF_32LE;
        } else if (start.matches("0000feff|000000..")) {
            return UTF_32BE;
        } else if (start.matches("(fffe|..00).*")) {
            return StandardCharsets.UTF_16LE;
        }
        return start.matches("(feff|00..).*") ? StandardCharsets.UTF_16BE : UTF_8;
    }
}
