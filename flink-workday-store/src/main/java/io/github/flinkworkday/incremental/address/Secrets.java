package io.github.flinkworkday.incremental.address;

import org.apache.flink.annotation.Internal;

import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Resolves {@code ${env:NAME}} and {@code ${file:PATH}} on the machine that needs the value. */
@Internal
public final class Secrets {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
    private static final Pattern WHOLE_REFERENCE =
            Pattern.compile("\\s*\\$\\{(env|file):(.+)}\\s*");
    private static final int MAX_FILE_BYTES = 1 << 20;
    private static final Pattern IN_URL =
            Pattern.compile("(?i)(?:password|pwd|secret|token)=([^&;]+)|//[^/:@]*:([^/?]+)@");

    private static final Pattern SECRET_KEY =
            Pattern.compile(
                    "(?i).*(password|passwd|pwd|secret|token|credentials?|jaas\\.config|(api|private|secret|secret.access|account).?key)");

    private Secrets() {}

    /** Whether an option of this name takes a secret. */
    public static boolean isSecretKey(String key) {
        return SECRET_KEY.matcher(key).matches();
    }

    /** Whether an option holds a secret itself, also within a URL, and no reference to it. */
    public static boolean isSpelledOut(String key, String value) {
        return (isSecretKey(key) && !value.isEmpty() && !WHOLE_REFERENCE.matcher(value).matches())
                || !literalsIn(value).isEmpty();
    }

    public static boolean isReference(String value) {
        return REFERENCE.matcher(value.strip()).matches();
    }

    /** The passwords that a URL spells out. */
    public static List<String> literalsIn(String url) {
        List<String> literals = new ArrayList<>();
        Matcher secret = IN_URL.matcher(REFERENCE.matcher(url).replaceAll("\0"));
        while (secret.find()) {
            literals.add(secret.group(1) != null ? secret.group(1) : secret.group(2));
        }
        literals.removeIf("\0"::equals);
        return literals;
    }

    /** What each reference in a text stands for. */
    public static List<String> referredToIn(String text) {
        return REFERENCE.matcher(text).results().map(Secrets::lookUp).collect(Collectors.toList());
    }

    /** A user name or password: what it refers to if all of it is a reference, else itself. */
    public static String resolve(String value) {
        Matcher reference = WHOLE_REFERENCE.matcher(value);
        return reference.matches() ? lookUp(reference) : value;
    }

    /** A URL or another connector's option, with every reference in it replaced. */
    public static String resolveWithin(String text) {
        return isReference(text)
                ? resolve(text)
                : REFERENCE
                        .matcher(text)
                        .replaceAll(found -> Matcher.quoteReplacement(lookUp(found)));
    }

    private static String lookUp(MatchResult reference) {
        String name = reference.group(2);
        boolean variable = reference.group(1).equals("env");
        String value = variable ? System.getenv(name) : readFile(name);
        if (value == null || value.isEmpty()) {
            throw invalid(
                    "The %s %s is %s. It is needed in the client and on every TaskManager.",
                    variable ? "environment variable" : "file",
                    name,
                    value == null ? "not set" : "empty");
        } else if (variable && value.indexOf('\uFFFD') >= 0) {
            // Java puts this character in place of the bytes that it cannot decode.
            throw invalid(
                    "The environment variable %s is not valid text in this process's locale. Put it into a file, and write ${file:PATH}.",
                    name);
        }
        return value;
    }

    private static String readFile(String path) {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
            if (bytes.length > MAX_FILE_BYTES) {
                throw invalid("The file %s is over 1 MiB. It must hold the secret alone.", path);
            }
            // Editors add a line break.
            return decode(bytes).replaceAll("[\\r\\n]+\\z", "");
        } catch (CharacterCodingException e) {
            throw invalid("The file %s is not valid text. Save it as UTF-8.", path);
        } catch (IOException | InvalidPathException e) {
            throw invalid(
                    "The file %s cannot be read (%s). It is needed in the client and on every TaskManager.",
                    path, e.getClass().getSimpleName());
        }
    }

    /** UTF-8, or what a byte-order mark says. */
    private static String decode(byte[] bytes) throws IOException {
        StringWriter text = new StringWriter();
        new YamlUnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
        // Java's UTF-32 decoder lets half a surrogate pair through, which the encoder refuses.
        UTF_8.newEncoder().encode(CharBuffer.wrap(text.getBuffer()));
        return text.toString();
    }
}
