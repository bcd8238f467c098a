package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Serves a journal from a file that the simulator has filled beforehand, so that a measurement
 * includes none of the simulator's work. It knows the XSD and ranges of days, and nothing else.
 */
final class ReadyTenant implements AutoCloseable {
    static final String END_PROMPT = "date(\"%s\")".formatted(Samples.LAST_DAY);

    private static final Pattern PROMPT = Pattern.compile("Date_(Start|End)=([\\d-]{10})");
    private static final String OPENING = "{\"Report_Entry\":[";
    private static final String CLOSING = "]}";

    private final Totals totals;
    private final String path;
    private final LocalDate firstDay;
    private final byte[] schema;

    /** Each row is followed by a comma. */
    private final FileChannel rows;

    /** Where each day begins in the file, and where the last one ends. */
    private final long[] starts;

    private final ServerSocketChannel server;
    private final AtomicInteger reportRuns = new AtomicInteger();

    ReadyTenant(Path folder, Report journal, LocalDate firstDay) throws IOException {
        this.totals = Totals.ofJournal(journal.rowCount());
        this.firstDay = firstDay;
        this.rows =
                FileChannel.open(
                        Files.createTempFile(folder, "rows-", ".json"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
        this.starts = new long[indexOf(Samples.LAST_DAY) + 2];
        try (Tenant simulator = Samples.tenant()) {
            String url = simulator.addReport(journal).url().replaceFirst("\\?.*", "");
            this.path = URI.create(url).getRawPath();
            this.schema = get(simulator, url + "?xsd");
            for (int day = 0; day + 1 < starts.length; day++) {
                append(
                        get(
                                simulator,
                                "%s?format=json&Date_Start=%s&Date_End=%2$s"
                                        .formatted(url, firstDay.plusDays(day))));
                starts[day + 1] = rows.position();
            }
        }
        // Or the system would write it out in the middle of a measurement.
        rows.force(false);
        this.server =
                ServerSocketChannel.open()
                        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        new Thread(this::acceptAll, "ready-tenant").start();
    }

    /** A journal whose rows are spread evenly over so many years. */
    static ReadyTenant of(Setting setting, long rows, int years) throws IOException {
        return new ReadyTenant(
                setting.scratch(), Samples.journal(rows, years), Samples.firstDay(years));
    }

    Totals totals() {
        return totals;
    }

    /** Serves these rows too, with those of the last day. */
    void addToLastDay(List<ReportRow> more) throws IOException {
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        Samples.journal(0, 1).addAll(more).writeTo(response, Format.JSON);
        append(response.toByteArray());
        starts[starts.length - 1] = rows.position();
    }

    String startPrompt() {
        return "coalesce(current_offset(), date(\"%s\"))".formatted(firstDay);
    }

    String url() {
        return "http://127.0.0.1:" + server.socket().getLocalPort() + path + "?format=json";
    }

    int reportRuns() {
        return reportRuns.get();
    }

    /** Writes all rows to a file, one a line. */
    void writeLines(Path file) throws IOException {
        JsonFactory json = new JsonFactory().setRootValueSeparator("\n");
        try (JsonGenerator lines = json.createGenerator(Files.newOutputStream(file));
                InputStream response = URI.create(url()).toURL().openStream();
                JsonParser document = json.createParser(response)) {
            document.nextToken();
            document.nextFieldName();
            document.nextToken();
            while (document.nextToken() == JsonToken.START_OBJECT) {
                lines.copyCurrentStructure(document);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (rows) {
            server.close();
        }
    }

    private static byte[] get(Tenant simulator, String url) throws IOException {
        String credentials = simulator.signIn().username() + ":" + simulator.signIn().password();
        URLConnection connection = URI.create(url).toURL().openConnection();
        connection.setRequestProperty(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        try (InputStream body = connection.getInputStream()) {
            return body.readAllBytes();
        }
    }

    private void append(byte[] response) throws IOException {
        int length = response.length - OPENING.length() - CLOSING.length();
        if (length > 0) {
            write(rows, ByteBuffer.wrap(response, OPENING.length(), length));
            write(rows, UTF_8.encode(","));
        }
    }

    private void acceptAll() {
        while (server.isOpen()) {
            try {
                SocketChannel client = server.accept();
                new Thread(() -> answer(client), "ready-response").start();
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void answer(SocketChannel client) {
        try (client) {
            String request =
                    new BufferedReader(Channels.newReader(client, UTF_8))
                            .lines()
                            .takeWhile(line -> !line.isEmpty())
                            .toList()
                            .get(0);
            if (request.contains("xsd")) {
                write(client, head("text/xml", schema.length));
                write(client, ByteBuffer.wrap(schema));
            } else {
                reportRuns.incrementAndGet();
                sendRows(client, request);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void sendRows(SocketChannel client, String request) throws IOException {
        long from = 0;
        long to = rows.size();
        for (Matcher prompt = PROMPT.matcher(request); prompt.find(); ) {
            int day = indexOf(LocalDate.parse(prompt.group(2)));
            if (prompt.group(1).equals("Start")) {
                from = startOf(day);
            } else {
                to = startOf(day + 1);
            }
        }
        long lastComma = Math.max(from, to - 1);
        write(
                client,
                head("application/json", OPENING.length() + lastComma - from + CLOSING.length()));
        write(client, UTF_8.encode(OPENING));
        while (from < lastComma) {
            from += rows.transferTo(from, lastComma - from, client);
        }
        write(client, UTF_8.encode(CLOSING));
    }

    private int indexOf(LocalDate day) {
        return (int) ChronoUnit.DAYS.between(firstDay, day);
    }

    private long startOf(int day) {
        return starts[Math.max(0, Math.min(day, starts.length - 1))];
    }

    private static ByteBuffer head(String type, long length) {
        return UTF_8.encode(
                "HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
                        .formatted(type, length));
    }

    private static void write(WritableByteChannel channel, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }
}
