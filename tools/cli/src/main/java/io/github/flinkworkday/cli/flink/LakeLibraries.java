package io.github.flinkworkday.cli.flink;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableReader;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import javax.annotation.Nullable;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/**
 * The jars in {@code lib/lake}. They are off the class path, so that a run without a lake neither
 * opens them nor sends them to a cluster, and Flink does not find Hadoop.
 */
public final class LakeLibraries {
    private static final String MORE_JARS = "FLINK_WORKDAY_LAKE_JARS";
    private static final String PACKAGE = "io.github.flinkworkday.lakehouse.table.";

    private static @Nullable URLClassLoader loader;

    private LakeLibraries() {}

    public static Destination destinationAt(Address address) {
        return (Destination) construct("LakeDestination", address);
    }

    public static TableReader readerAt(Address address) {
        return (TableReader) construct("LakeReader", address);
    }

    private static Object construct(String className, Address address) {
        try {
            return loader().loadClass(PACKAGE + className)
                    .getConstructor(Address.class)
                    .newInstance(address);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException refusal
                    ? refusal
                    : new IllegalStateException(e);
        } catch (ReflectiveOperationException | URISyntaxException | IOException e) {
            throw new ExplainedException(
                    ExitStatus.NEEDS_A_PERSON,
                    "Lakes need the jars of the folder lib/lake, which is missing or incomplete. Unpack the archive again.",
                    e);
        }
    }

    /** None until a lake has been named. */
    static synchronized List<String> jarsInUse() {
        return loader == null ? List.of() : Stream.of(loader.getURLs()).map(URL::toString).toList();
    }

    private static synchronized ClassLoader loader() throws URISyntaxException, IOException {
        if (loader == null) {
            List<Path> folders =
                    new ArrayList<>(
                            List.of(
                                    Path.of(
                                                    LakeLibraries.class
                                                            .getProtectionDomain()
                                                            .getCodeSource()
                                                            .getLocation()
                                                            .toURI())
                                            .resolveSibling("lake")));
            Optional.ofNullable(System.getenv(MORE_JARS))
                    .filter(folder -> !folder.isEmpty())
                    .map(Path::of)
                    .ifPresent(
                            folder -> {
                                if (!Files.isDirectory(folder)) {
                                    throw ExplainedException.wrongInput(
                                            "%s is %s, which is no folder."
                                                    .formatted(MORE_JARS, folder));
                                }
                                folders.add(folder);
                            });
            List<URL> jars = new ArrayList<>();
            for (Path folder : folders) {
                for (File jar :
                        Stream.of(requireNonNullElse(folder.toFile().listFiles(), new File[0]))
                                .filter(file -> file.getName().endsWith(".jar"))
                                .sorted()
                                .toList()) {
                    jars.add(jar.toURI().toURL());
                }
            }
            loader =
                    new URLClassLoader(
                            "lake", jars.toArray(URL[]::new), LakeLibraries.class.getClassLoader());
        }
        return loader;
    }
}
