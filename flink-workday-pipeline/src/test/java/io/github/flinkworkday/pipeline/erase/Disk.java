package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.testing.TestPostgres;

import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

/** Searches every file of a destination, each as it is and as it reads once it is unpacked. */
final class Disk {
    private static final Pattern PACKED_NOTES = Pattern.compile("\\d:(H4sI[A-Za-z0-9+/=]+)");
    private static final String FILES_OF_POSTGRES =
            "SELECT name, pg_read_binary_file(path, 0, 100000000, true) FROM (SELECT name, 'base/' || oid || '/' || name AS path FROM pg_database, pg_ls_dir('base/' || oid) AS name WHERE datname = current_database()) AS files";

    private final Map<String, String> texts = new TreeMap<>();

    private Disk() {}

    static Disk under(Path folder) throws Exception {
        Disk disk = new Disk();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                disk.texts.put(folder.relativize(file).toString(), withNotes(unpacked(file)));
            }
        }
        return disk;
    }

    /** The files of the database itself, as a superuser reads them. */
    static Disk ofPostgres(String url) throws SQLException {
        Disk disk = new Disk();
        try (Connection connection =
                        DriverManager.getConnection(
                                url, TestPostgres.USERNAME, TestPostgres.PASSWORD);
                Statement statement = connection.createStatement()) {
            statement.execute("CHECKPOINT");
            for (ResultSet files = statement.executeQuery(FILES_OF_POSTGRES); files.next(); ) {
                disk.texts.put(
                        files.getString(1),
                        new String(requireNonNullElse(files.getBytes(2), new byte[0]), ISO_8859_1));
            }
        }
        return disk;
    }

    /** Those of the values that any file has, each with the names of those files. */
    Map<String, List<String>> find(List<String> values) {
        Map<String, List<String>> found = new TreeMap<>();
        for (String value : values) {
            List<String> files = new ArrayList<>(texts.keySet());
            files.removeIf(file -> !texts.get(file).contains(value));
            if (!files.isEmpty()) {
                found.put(value, files);
            }
        }
        return found;
    }

    private static String unpacked(Path file) throws Exception {
        String raw = Files.readString(file, ISO_8859_1);
        if (raw.startsWith("PAR1")) {
            return raw + ofParquet(file);
        } else if (raw.startsWith("Obj\1")) {
            return raw + ofAvro(file);
        }
        return raw.startsWith("\037\213") ? gunzip(Files.readAllBytes(file)) : raw;
    }

    private static String ofParquet(Path file) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                ResultSet rows =
                        connection
                                .createStatement()
                                .executeQuery(
                                        "SELECT string_agg(CAST(t AS VARCHAR)) FROM read_parquet('"
                                                + file
                                                + "') t")) {
            rows.next();
            return String.valueOf(rows.getString(1));
        }
    }

    private static String ofAvro(Path file) throws IOException {
        StringBuilder text = new StringBuilder();
        try (DataFileStream<Object> records =
                new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
            records.forEach(text::append);
        }
        return text.toString();
    }

    /** A lake table's bookmark is in gzip within its metadata. */
    private static String withNotes(String text) {
        StringBuilder all = new StringBuilder(text);
        for (Matcher notes = PACKED_NOTES.matcher(text); notes.find(); ) {
            all.append(
                    gunzip(
                            Base64.getMimeDecoder()
                                    .decode(
                                            notes.group(1)
                                                    .replaceFirst("=.*", "")
                                                    .replaceFirst("^((?:.{4})*+).$", "$1"))));
        }
        return all.toString();
    }

    /** As far as it goes, since what is found within a binary file may be cut. */
    private static String gunzip(byte[] bytes) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            in.transferTo(plain);
        } catch (IOException cut) {
            return plain.toString(ISO_8859_1);
        }
        return plain.toString(ISO_8859_1);
    }
}
