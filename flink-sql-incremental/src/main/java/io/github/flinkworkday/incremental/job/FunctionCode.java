package io.github.flinkworkday.incremental.job;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.FunctionDefinition;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The compiled code of a function that a person has defined. */
@Internal
public final class FunctionCode {
    /**
     * By name: the function's class, and those of its package that it uses. Empty if it can't be
     * found.
     */
    public final Map<String, String> classFiles = new TreeMap<>();

    /** False too if that can't be told. */
    public final boolean isDeterministic;

    private FunctionCode(String className, ClassLoader loader) throws IOException {
        String folder = className.substring(0, className.lastIndexOf('.') + 1).replace('.', '/');
        String prefix = folder.isEmpty() ? className : folder;
        addWithUsed(
                className.replace('.', '/'),
                Pattern.compile(Pattern.quote(prefix) + "[\\w$/]+"),
                loader);
        this.isDeterministic = isDeterministic(className, loader);
    }

    /** {@code jars} are those that statements have added to the class loader's. */
    static FunctionCode of(String className, List<String> jars, ClassLoader classLoader) {
        try (URLClassLoader loader = new URLClassLoader(localUrls(jars), classLoader)) {
            return new FunctionCode(className, loader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static URL[] localUrls(List<String> jars) throws MalformedURLException {
        List<URL> urls = new ArrayList<>();
        for (String jar : jars) {
            urls.add(Path.of(jar.replaceFirst("^file:", "")).toUri().toURL());
        }
        return urls.toArray(new URL[0]);
    }

    /** A class file spells out the names of the classes that it uses. */
    private void addWithUsed(String name, Pattern ownNames, ClassLoader loader) throws IOException {
        String bytes;
        try (InputStream file =
                classFiles.containsKey(name) ? null : loader.getResourceAsStream(name + ".class")) {
            if (file == null) {
                return;
            }
            bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
        classFiles.put(name, bytes);
        Matcher used = ownNames.matcher(bytes);
        while (used.find()) {
            addWithUsed(used.group(), ownNames, loader);
        }
    }

    private static boolean isDeterministic(String className, ClassLoader loader) {
        try {
            return Class.forName(className, true, loader)
                    .asSubclass(FunctionDefinition.class)
                    .getConstructor()
                    .newInstance()
                    .isDeterministic();
        } catch (ReflectiveOperationException | ClassCastException unknown) {
            return false;
        }
    }
}
