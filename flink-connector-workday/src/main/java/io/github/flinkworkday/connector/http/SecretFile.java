package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;

import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/** A file that holds one secret. */
final class SecretFile {
    private static final int MAX_BYTES = 1 << 20;

    private final OptionName option;
    private final String path;

    SecretFile(OptionName option, String path) {
        this.option = option;
        this.path = path;
    }

    /** The text, without the line breaks that editors add at its end. */
    String read() {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Errors.settings(
                        "%s refers to the file %s, which is over 1 MiB. It must hold the secret alone.",
                        option, path);
            }
            return decode(bytes).replaceFirst("[\\r\\n]+\\z", "");
        } catch (CharacterCodingException e) {
            throw Errors.settings(
                    "%s refers to the file %s, whose bytes are not valid text. Save it as UTF-8.",
                    option, path);
        } catch (IOException | InvalidPathException e) {
            throw Errors.settings(
                            "%s refers to the file %s, which cannot be read (%s).",
                            option, path, e.getClass().getSimpleName())
                    .withRemedy(Remedy.PROVIDE_SECRET);
        }
    }

    boolean isReplaceable() {
        try {
            Path file = Path.of(path).toRealPath();
            return Files.isRegularFile(file)
                    && !isReadOnly(file)
                    && !isReadOnly(requireNonNull(file.getParent()));
        } catch (IOException e) {
            return false;
        }
    }

    /** Readers see the old secret or the new. Permissions, owner and links to the file stay. */
    void replace(String secret) throws IOException {
        Path file = Path.of(path).toRealPath();
        if (!isReplaceable()) {
            throw new AccessDeniedException(path);
        }
        Path next = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            Files.copy(file, next, StandardCopyOption.COPY_ATTRIBUTES);
            // Unlike a channel, this stream goes on when a cancelled job interrupts its thread.
            try (FileOutputStream out = new FileOutputStream(next.toFile())) {
                out.write(secret.getBytes(UTF_8));
                out.getFD().sync();
            }
            Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(next);
        }
    }

    /** Root may write any file, but should heed a mode that lets nobody. */
    private static boolean isReadOnly(Path file) throws IOException {
        PosixFileAttributeView posix =
                Files.getFileAttributeView(file, PosixFileAttributeView.class);
        return !Files.isWritable(file)
                || (posix != null
                        && !PosixFilePermissions.toString(posix.readAttributes().permissions())
                                .contains("w"));
    }

    /** UTF-8, or what a byte-order mark says. */
    private static String decode(byte[] bytes) throws IOException {
        StringWriter text = new StringWriter();
        new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
        // Java's UTF-32 decoder lets half a surrogate pair through, which the encoder refuses.
        UTF_8.newEncoder().encode(CharBuffer.wrap(text.getBuffer()));
        return text.toString();
    }

    @Override
    public String toString() {
        return path;
    }
}
