package io.github.flinkworkday.cli;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes a jar that holds DuckDB's native library uncompressed, which {@code bin/flink-workday}
 * puts first on the class path. The driver unpacks that library at every start, and inflating it
 * takes about a second.
 */
public final class UncompressedDuckDb {
    private UncompressedDuckDb() {}

    public static void main(String[] arguments) throws IOException {
        String name = "libduckdb_java.so_" + platform();
        try (InputStream library = ClassLoader.getSystemResourceAsStream(name)) {
            if (library == null) {
                throw new IOException("DuckDB's driver has no " + name);
            }
            try (ZipOutputStream jar =
                    new ZipOutputStream(
                            new BufferedOutputStream(
                                    Files.newOutputStream(Path.of(arguments[0]))))) {
                jar.setLevel(Deflater.NO_COMPRESSION);
                jar.putNextEntry(new ZipEntry(name));
                library.transferTo(jar);
            }
        }
    }

    private static String platform() {
        if (System.getProperty("os.name").toLowerCase(Locale.ROOT).startsWith("mac")) {
            return "osx_universal";
        }
        return "aarch64".equals(System.getProperty("os.arch")) ? "linux_arm64" : "linux_amd64";
    }
}
