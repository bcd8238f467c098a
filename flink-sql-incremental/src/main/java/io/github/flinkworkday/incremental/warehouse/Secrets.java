package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Resolves {@code ${env:NAME}} and {@code ${file:PATH}} on the machine that needs the value. */
@Internal
public final class Secrets {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
    private static final Pattern IN_URL =
            Pattern.compile("(?i)(?:password|pwd|secret|token)=([^&;]+)|//[^/:@]*:([^/?]+)@");

    private Secrets() {}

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

    /** The value with every reference in it replaced. */
    public static String resolve(String value) {
        return REFERENCE
                .matcher(value)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        found.group(1).equals("env")
                                                ? variable(found.group(2).strip())
                                                : file(found.group(2).strip())));
    }

    private static String variable(String name) {
        String value = System.getenv(name);
        if (value == null) {
            throw invalid(
                    "The environment variable %s is not set. It is needed in the client and on every TaskManager.",
                    name);
        }
        return value;
    }

    private static String file(String path) {
        try {
            return Files.readString(Path.of(path)).replaceAll("^\uFEFF|[\r\n]+$", "");
        } catch (IOException | InvalidPathException e) {
            throw invalid(
                    "Cannot read %s as UTF-8 text. It is needed in the client and on every TaskManager.",
                    path);
        }
    }
}
