package io.github.flinkworkday.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the manual, so that tests run its examples as printed. */
public final class Docs {
    private Docs() {}

    /** The root of the checkout. */
    public static Path root() {
        for (Path at = Path.of("").toAbsolutePath(); at != null; at = at.getParent()) {
            if (Files.exists(at.resolve(".mvn"))) {
                return at;
            }
        }
        throw new IllegalStateException("Run the tests from inside the checkout.");
    }

    /** The text of a file, by its path from the root. */
    public static String page(String path) {
        try {
            return Files.readString(root().resolve(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The fenced block that follows the comment {@code <!-- example: NAME -->}. */
    public static String example(String path, String name) {
        String marker = Pattern.quote("<!-- example: " + name + " -->");
        Matcher block = Pattern.compile(marker + "\\s*```\\w*\\R(?s)(.*?)```").matcher(page(path));
        if (!block.find()) {
            throw new IllegalArgumentException(path + " has no example named " + name);
        }
        return block.group(1);
    }
}
