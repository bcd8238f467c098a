package io.github.flinkworkday.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * PyIceberg or deltalake, which share no code with this project, at work on the table {@code
 * fin.journal}.
 */
public final class OtherEngine {
    private final String format;
    private final Map<String, String> settings;

    /**
     * The table after a command.
     *
     * @param protocol Delta's least versions for readers and writers
     * @param rows sorted, with spaces between the values and without {@code _loaded_at}
     */
    public record Seen(String mark, String protocol, List<String> rows) {}

    private OtherEngine(String format, Map<String, String> settings) {
        this.format = format;
        this.settings = settings;
    }

    /**
     * @param format {@code iceberg} or {@code delta}
     */
    public static OtherEngine inFolder(String format, Path lake) {
        return new OtherEngine(
                format,
                format.equals("delta")
                        ? Map.of("warehouse", lake.toString())
                        : Map.of(
                                "uri",
                                "sqlite:///" + lake.resolve("catalog.db"),
                                "warehouse",
                                "file://" + lake));
    }

    public static OtherEngine icebergAt(Map<String, String> catalog) {
        return new OtherEngine("iceberg", catalog);
    }

    public static OtherEngine deltaAt(TestS3 s3, String root) {
        return new OtherEngine(
                "delta",
                Map.of(
                        "warehouse",
                        root,
                        "aws_endpoint_url",
                        s3.endpoint,
                        "aws_allow_http",
                        "true",
                        "aws_region",
                        TestS3.REGION,
                        "aws_access_key_id",
                        TestS3.KEY,
                        "aws_secret_access_key",
                        TestS3.SECRET));
    }

    public Seen read() {
        return run("read", "");
    }

    /**
     * @param command {@code where} or {@code delete}, with a condition; {@code compact}, {@code
     *     expire} or {@code undo}; {@code set}, with {@code property=value}; {@code append}, with a
     *     JSON array of rows whose columns are named as {@code id:string}, which creates or widens
     *     the table; {@code at} or {@code restore}, with the number of a version, from 0; {@code
     *     appended}, for the rows that a reader of appends gets; {@code filters}, which tries every
     *     comparison with every stored value and gives those that find other rows than they should
     */
    public Seen run(String command, String argument) {
        try (InputStream script =
                requireNonNull(OtherEngine.class.getResourceAsStream("/other_engine.py"))) {
            List<String> arguments =
                    new ArrayList<>(
                            List.of(
                                    "-W",
                                    "ignore",
                                    "-c",
                                    new String(script.readAllBytes(), UTF_8),
                                    format,
                                    "fin.journal",
                                    command,
                                    argument));
            settings.forEach((key, value) -> arguments.add(key + "=" + value));
            Process python =
                    LakeTools.process(
                                    format + "/bin/python",
                                    Path.of(System.getProperty("java.io.tmpdir")),
                                    arguments)
                            .redirectErrorStream(true)
                            .start();
            List<String> lines =
                    new String(python.getInputStream().readAllBytes(), UTF_8).lines().toList();
            if (python.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(
                        String.join(
                                "\n", lines.subList(Math.max(0, lines.size() - 8), lines.size())));
            }
            return new Seen(lines.get(0), lines.get(1), lines.stream().skip(2).sorted().toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
