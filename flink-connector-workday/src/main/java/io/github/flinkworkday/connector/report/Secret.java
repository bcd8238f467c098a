package io.github.flinkworkday.connector.report;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * An option's value, or a reference to where it is kept: {@code ${env:NAME}} or {@code
 * ${file:PATH}}.
 */
@Internal
public final class Secret implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern REFERENCE = Pattern.compile("\\s*\\$\\{(env|file):(.+)}\\s*");
    private static final int MAX_FILE_BYTES = 1 << 20;

    private final String option;
    private final String text;

    /**
     * @param option what errors call the option, with its quotes
     */
    public Secret(String option, String text) {
        this.option = option;
        this.text = text;
    }

    /** Looks the value up anew, so that a rotated secret is picked up. */
    public String resolve() {
        Matcher reference = REFERENCE.matcher(text);
        if (!reference.matches()) {
            return text;
        }
        String name = reference.group(2);
        String value = reference.group(1).equals("env") ? System.getenv(name) : readFile(name);
        if (value == null || value.isEmpty()) {
            throw Errors.settings(
                            "%s refers to %s, which is %s.",
                            option, text.strip(), value == null ? "not set" : "empty")
                    .withRemedy(Remedy.PROVIDE_SECRET);
        }
        return value;
    }

    private String readFile(String path) {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw Errors.settings(
                        "%s refers to the file %s, which is over 1 MiB. It must hold the secret alone.",
                        option, path);
            }
            // Editors add a byte-order mark and a line break, and PowerShell writes UTF-16.
            boolean utf16 =
                    bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
            return new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8)
                    .replaceAll("\\A\uFEFF|[\\r\\n]+\\z", "");
        } catch (IOException | InvalidPathException e) {
            throw Errors.settings(
                            "%s refers to the file %s, which cannot be read (%s).",
                            option, path, e.getClass().getSimpleName())
                    .withRemedy(Remedy.PROVIDE_SECRET);
        }
    }

    @Override
    public String toString() {
        return "******";
    }
}
