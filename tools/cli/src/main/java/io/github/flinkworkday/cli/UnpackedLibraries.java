package io.github.flinkworkday.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.jar.JarInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes a jar of what libraries would unpack at every start: DuckDB's native library, and Flink's
 * RPC system, whose classes the class archive can then hold. {@code bin/flink-workday} puts it
 * first on the class path.
 */
public final class UnpackedLibraries {
    private UnpackedLibraries() {}

    public static void main(String[] arguments) throws IOException {
        String duckDb = "libduckdb_java.so_" + platform();
        try (InputStream library = resource(duckDb);
                JarInputStream rpc = new JarInputStream(resource("flink-rpc-akka.jar"));
                ZipOutputStream jar =
                        new ZipOutputStream(
                                new BufferedOutputStream(
                                        Files.newOutputStream(Path.of(arguments[0]))))) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            add(duckDb, library, jar);
            for (ZipEntry entry = rpc.getNextEntry(); entry != null; entry = rpc.getNextEntry()) {
                add(entry.getName(), rpc, jar);
            }
        }
    }

    private static InputStream resource(String name) throws IOException {
        InputStream in = ClassLoader.getSystemResourceAsStream(name);
        if (in == null) {
            throw new IOException("No library has " + name);
        }
        return in;
    }

    private static void add(String name, InputStream content, ZipOutputStream jar)
            throws IOException {
        jar.putNextEntry(new ZipEntry(name));
        content.transferTo(jar);
    }

    private static String platform() {
        if (System.getProperty("os.name").toLowerCase(Locale.ROOT).startsWith("mac")) {
            return "osx_universal";
        }
        return "aarch64".equals(System.getProperty("os.arch")) ? "linux_arm64" : "linux_amd64";
    }
}
