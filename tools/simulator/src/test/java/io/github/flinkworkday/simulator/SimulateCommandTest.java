package io.github.flinkworkday.simulator;

import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class SimulateCommandTest {
    private static final Pattern CURL =
            Pattern.compile("curl (?:-u (\\S+) )?(?:-X (\\w+) )?'?([^' ]+)'?(?: -d '(.*)')?");

    private final CompletableFuture<String> introduction = new CompletableFuture<>();
    private final StringWriter err = new StringWriter();
    private final StringWriter out =
            new StringWriter() {
                @Override
                public void flush() {
                    introduction.complete(toString());
                }
            };
    private final CommandLine command =
            new CommandLine(new SimulateCommand())
                    .setOut(new PrintWriter(out))
                    .setErr(new PrintWriter(err));
    private Thread running;

    @AfterEach
    void stop() throws InterruptedException {
        if (running != null) {
            running.interrupt();
            running.join();
        }
    }

    @Test
    void theManualsCommandAndCurlLinesWork() {
        String address =
                start(
                        Docs.example("docs/simulator.md", "command")
                                .trim()
                                .replace("bin/flink-workday simulate ", "")
                                .split(" "));
        List<String> answers =
                Docs.example("docs/simulator.md", "curl")
                        .lines()
                        .map(line -> curl(line.replace("http://127.0.0.1:8642", address)))
                        .toList();
        assertThat(answers.get(0)).contains("J00001000").doesNotContain("2025-02-11");
        assertThat(answers.subList(1, 4)).containsOnly("Done.\n");
        assertThat(answers.get(4)).contains("\"Date_Start\":[\"2025-02-12\"]");
        assertThat(out.toString())
                .contains(
                        "2025-01-14 to 2025-02-12",
                        "/Workers?format=json",
                        "password simulated-password",
                        "Date_Start=2025-02-12 -> 200, 33 rows");
    }

    @Test
    void savedFilesAndOwnCredentialsAreUsed(@TempDir Path folder) throws IOException {
        String address =
                start(
                        "--rows",
                        "0",
                        "--password",
                        "CANARY",
                        "--saved",
                        Files.writeString(folder.resolve("my report.xsd"), "<s/>").toString(),
                        "--saved",
                        Files.writeString(folder.resolve("my report.json"), "{}").toString(),
                        "--latency",
                        "1 ms");
        String url = address + "/ccx/service/customreport2/acme/isu/my%20report";
        assertThat(curl("curl -u isu:CANARY " + url + "?format=json")).isEqualTo("{}");
        assertThat(curl("curl -u isu:CANARY " + url + "?xsds")).isEqualTo("<s/>");
        assertThat(out.toString()).contains(url).doesNotContain("CANARY");
    }

    @ParameterizedTest
    @CsvSource({
        "--rows=-1,--rows must be",
        "--days=0,--days must be",
        "--fault-share=30,between 0 and 1",
        "--today=12/02/2025,not a date such as",
        "--latency=5,not a time such as",
        "--saved=missing.json,Can't read missing.json",
        "--saved=pom.txt,must end in .json",
        "--saved=lone.xsd,needs a saved response"
    })
    void wrongArgumentsAreExplained(String argument, String message) {
        assertThat(command.execute("--port=0", argument)).isEqualTo(2);
        assertThat(err.toString()).contains(message).doesNotContain("Exception");
    }

    @Test
    void aBusyPortIsExplained() {
        try (Tenant other = Tenant.start()) {
            assertThat(command.execute("--port=" + other.port())).isEqualTo(1);
            assertThat(err.toString())
                    .startsWith("Can't listen on port " + other.port())
                    .hasLineCount(1);
        }
    }

    private String start(String... arguments) {
        running =
                new Thread(
                        () -> {
                            command.execute(
                                    Stream.concat(Stream.of("--port=0"), Stream.of(arguments))
                                            .toArray(String[]::new));
                            introduction.completeExceptionally(new AssertionError(err.toString()));
                        });
        running.start();
        return Pattern.compile("http://[\\d.:]+")
                .matcher(introduction.join())
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }

    private static String curl(String line) {
        Matcher curl = CURL.matcher(line);
        assertThat(curl.matches()).as(line).isTrue();
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(curl.group(3)))
                        .method(
                                Objects.requireNonNullElse(curl.group(2), "GET"),
                                HttpRequest.BodyPublishers.ofString(
                                        Objects.requireNonNullElse(curl.group(4), "")));
        if (curl.group(1) != null) {
            request.header(
                    "Authorization",
                    "Basic " + Base64.getEncoder().encodeToString(curl.group(1).getBytes(UTF_8)));
        }
        return TenantFixture.send(request).body();
    }
}
